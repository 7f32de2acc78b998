;; Counts primes in slices, so that several devices can share the work.
;; Build with: python -c "import wasmtime; open('primes.wasm', 'wb').write(wasmtime.wat2wasm(open('primes.wat').read()))"
(module
  ;; The width of a slice, when the numbers below `limit` are cut into `slices`.
  (func (export "split") (param $limit i32) (param $slices i32) (result i32)
    (i32.div_u
      (i32.add (local.get $limit) (i32.sub (local.get $slices) (i32.const 1)))
      (local.get $slices)))

  ;; By trial division.
  (func $is_prime (param $n i32) (result i32)
    (local $divisor i32)
    (if (i32.lt_u (local.get $n) (i32.const 4))
      (then (return (i32.gt_u (local.get $n) (i32.const 1)))))
    (if (i32.eqz (i32.and (local.get $n) (i32.const 1)))
      (then (return (i32.const 0))))
    (local.set $divisor (i32.const 3))
    (loop $odd_divisors
      (if (i32.gt_u (i32.mul (local.get $divisor) (local.get $divisor)) (local.get $n))
        (then (return (i32.const 1))))
      (if (i32.eqz (i32.rem_u (local.get $n) (local.get $divisor)))
        (then (return (i32.const 0))))
      (local.set $divisor (i32.add (local.get $divisor) (i32.const 2)))
      (br $odd_divisors))
    (unreachable))

  ;; The primes in one slice, counting slices from 0.
  (func (export "count") (param $slice i32) (param $width i32) (param $limit i32) (result i32)
    (local $n i32) (local $end i32) (local $found i32)
    (local.set $n (i32.mul (local.get $slice) (local.get $width)))
    (local.set $end (i32.add (local.get $n) (local.get $width)))
    (if (i32.gt_u (local.get $end) (local.get $limit))
      (then (local.set $end (local.get $limit))))
    (block $done
      (loop $numbers
        (br_if $done (i32.ge_u (local.get $n) (local.get $end)))
        (local.set $found (i32.add (local.get $found) (call $is_prime (local.get $n))))
        (local.set $n (i32.add (local.get $n) (i32.const 1)))
        (br $numbers)))
    (local.get $found))

  (func (export "sum") (param i32 i32 i32) (result i32)
    (i32.add (i32.add (local.get 0) (local.get 1)) (local.get 2))))
