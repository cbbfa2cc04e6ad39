<?php
// calls.php: 15 calls of fibonacci() and 3 of greet().
function fibonacci(int $n): int {
    return $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2);
}

class Greeter {
    public function greet(int $times): string {
        return str_repeat("hello ", $times);
    }
}

fibonacci(5);
for ($times = 0; $times < 3; $times++) (new Greeter())->greet($times);
