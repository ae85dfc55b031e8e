;; Finds ASCII text in any letter case, 32 places at a time. simd-finder.ts drives it.
;; After a change, `npx vitest run -u finder` compiles it into find-wasm.ts.
;;
;; The needle is at address 0, in lower case. Three of its bytes (first, middle, last) are compared with the text at
;; every place, with bit 0x20 set on both sides. That bit is all that tells the cases of a letter apart, so no match is
;; missed. It also confuses pairs such as [ and {, so each candidate is then checked exactly.
(module
  (memory (export "memory") 1 1)

  (func $matches (param $at i32) (param $length i32) (result i32)
    (local $i i32) (local $byte i32)
    (loop $next
      (local.set $byte (i32.load8_u (i32.add (local.get $at) (local.get $i))))
      ;; A to Z become a to z.
      (local.set $byte
        (i32.or (local.get $byte)
          (i32.shl (i32.lt_u (i32.sub (local.get $byte) (i32.const 0x41)) (i32.const 26)) (i32.const 5))))
      (if (i32.ne (local.get $byte) (i32.load8_u (local.get $i))) (then (return (i32.const 0))))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $length))))
    (i32.const 1))

  ;; The first match that starts at or after $at and before $limit, or -1. It reads up to 32 bytes past the text.
  (func (export "find") (param $at i32) (param $limit i32) (param $length i32) (result i32)
    (local $middle i32) (local $last i32) (local $candidates i32) (local $place i32)
    (local $case v128) (local $firsts v128) (local $middles v128) (local $lasts v128)
    (local $low v128) (local $high v128)
    (local.set $middle (i32.shr_u (local.get $length) (i32.const 1)))
    (local.set $last (i32.sub (local.get $length) (i32.const 1)))
    (local.set $case (i8x16.splat (i32.const 0x20)))
    (local.set $firsts (v128.or (v128.load8_splat (i32.const 0)) (local.get $case)))
    (local.set $middles (v128.or (v128.load8_splat (local.get $middle)) (local.get $case)))
    (local.set $lasts (v128.or (v128.load8_splat (local.get $last)) (local.get $case)))

    (loop $blocks
      ;; This inner loop calls nothing, so its vectors stay in registers.
      (loop $skip
        (if (i32.ge_u (local.get $at) (local.get $limit)) (then (return (i32.const -1))))
        (local.set $low
          (v128.and
            (i8x16.eq (local.get $firsts) (v128.or (local.get $case) (v128.load (local.get $at))))
            (v128.and
              (i8x16.eq (local.get $middles)
                (v128.or (local.get $case) (v128.load (i32.add (local.get $at) (local.get $middle)))))
              (i8x16.eq (local.get $lasts)
                (v128.or (local.get $case) (v128.load (i32.add (local.get $at) (local.get $last))))))))
        (local.set $high
          (v128.and
            (i8x16.eq (local.get $firsts) (v128.or (local.get $case) (v128.load offset=16 (local.get $at))))
            (v128.and
              (i8x16.eq (local.get $middles)
                (v128.or (local.get $case) (v128.load offset=16 (i32.add (local.get $at) (local.get $middle)))))
              (i8x16.eq (local.get $lasts)
                (v128.or (local.get $case) (v128.load offset=16 (i32.add (local.get $at) (local.get $last))))))))
        (local.set $at (i32.add (local.get $at) (i32.const 32)))
        (br_if $skip (i32.eqz (v128.any_true (v128.or (local.get $low) (local.get $high))))))

      ;; One bit for each of the 32 places just passed.
      (local.set $candidates
        (i32.or (i8x16.bitmask (local.get $low)) (i32.shl (i8x16.bitmask (local.get $high)) (i32.const 16))))
      (loop $check
        (local.set $place (i32.add (i32.sub (local.get $at) (i32.const 32)) (i32.ctz (local.get $candidates))))
        (if (i32.ge_u (local.get $place) (local.get $limit)) (then (return (i32.const -1))))
        (if (call $matches (local.get $place) (local.get $length)) (then (return (local.get $place))))
        (br_if $check
          (local.tee $candidates (i32.and (local.get $candidates) (i32.sub (local.get $candidates) (i32.const 1))))))
      (br $blocks))
    (unreachable)))
