<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <magic><match type="string" offset="0" value="PERFILE2"/></magic>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.old" weight="60"/>
  </mime-type>
  <mime-type type="application/x-gmon">
    <comment>gprof profile</comment>
    <magic><match type="string" offset="0" value="gmon"/></magic>
    <glob pattern="gmon.out*"/>
  </mime-type>
  <mime-type type="application/x-kcachegrind">
    <comment>Callgrind profile</comment>
    <magic><match type="string" offset="0" value="# callgrind format"/></magic>
    <glob pattern="callgrind.out*"/>
    <glob pattern="cachegrind.out*"/>
    <glob pattern="*.callgrind"/>
  </mime-type>
  <mime-type type="application/x-pprof">
    <comment>pprof profile</comment>
    <glob pattern="*.pprof"/>
  </mime-type>
  <mime-type type="text/x-folded-stacks">
    <comment>Folded stacks</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.folded"/>
    <glob pattern="*.collapsed"/>
  </mime-type>
  <mime-type type="application/x-proflens-snapshot">
    <comment>proflens snapshot</comment>
    <magic><match type="string" offset="0" value="\x89proflens\r\n"/></magic>
    <glob pattern="*.proflens"/>
  </mime-type>
</mime-info>
