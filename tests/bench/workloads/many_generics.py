"""Print a Rust program of argv[1] types, each put through the standard collections, to keep rustc busy."""

import sys

count = int(sys.argv[1])
print("use std::collections::{BTreeMap, HashMap};")
for n in range(count):
    print(f"""#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)] struct T{n}(String, [u16; {n + 1}]);
fn f{n}() {{
    let mut all: Vec<T{n}> = std::env::args().map(|word| T{n}(word, [1; {n + 1}])).collect();
    all.sort();
    let tree: BTreeMap<_, _> = all.iter().cloned().zip(0..).collect();
    let table: HashMap<_, _> = tree.iter().collect();
    println!("{{table:?}}");
}}""")
print("fn main() {", *(f"f{n}();" for n in range(count)), "}")
