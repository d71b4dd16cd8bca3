// Every instruction of the engine, each defined once:
//
//   OP(Name, "word", flow, "stack effect", body)
//
// The stack effect is data (see ops.h). The checks, loads and stores come from
// it, and an output named like an input is a copy of that input, so a word that
// only shuffles has no body. The body (see step.h) sees the inputs in order as
// the unsigned cells a, b, c, d, and sets the new items of `out`, which counts
// across the data, R: and F: stacks. It may return a THROW code, but only before
// it has changed anything.
//
// An op with an empty "word" is not in the dictionary: it takes an operand, and
// the site that holds it says which word it stands for.

// clang-format off

// The engine does these itself.
OP(Invalid, "", kPlain, "--", return kInvalidAddress)
OP(Finish, "", kPlain, "--")
OP(Host, "", kPlain, "--")
OP(Execute, "execute", kIndirect, "xt --")
OP(Perform, "perform", kIndirect, "addr --")
OP(Defer, "", kIndirect, "--")

// Calls and returns.
OP(Call, "", kCall, "-- R: -- site", out[0] = s.Call(s.Destination()))
OP(Does, "", kCall, "-- body R: -- site",
   out[0] = PackedAddress(operand); out[1] = s.Call(s.DoesCode()))
OP(Exit, "", kReturn, "-- R: site --", return s.Return(a, 0))
OP(ExitLocals, "", kReturn, "-- R: site --", return s.Return(a, operand))
OP(Throw, "throw", kPlain, "n --", return Signed(a))
OP(AbortIf, "", kPlain, "flag --", if (a != 0) return kAbortQuote)

// Branches.
OP(Jump, "", kJump, "--", s.Jump())
OP(Again, "", kJump, "--", s.Jump())
OP(If, "", kBranch, "flag --", s.Branch(a == 0))
OP(Until, "", kBranch, "flag --", s.Branch(a == 0))
OP(Of, "", kBranch, "x y -- x", s.drop = !s.Branch(a != b))

// Counted loops.
OP(Do, "", kPlain, "limit i -- R: -- limit i")
OP(QuestionDo, "", kBranch, "limit i -- R: -- limit i", s.unloop = s.Branch(a == b))
OP(PlusDo, "", kBranch, "limit i -- R: -- limit i", s.unloop = s.Branch(Signed(b) >= Signed(a)))
OP(UPlusDo, "", kBranch, "limit i -- R: -- limit i", s.unloop = s.Branch(b >= a))
OP(MinusDo, "", kBranch, "limit i -- R: -- limit i", s.unloop = s.Branch(Signed(b) <= Signed(a)))
OP(UMinusDo, "", kBranch, "limit i -- R: -- limit i", s.unloop = s.Branch(b <= a))
OP(For, "", kPlain, "i -- R: -- limit i", out[0] = 0)
OP(Loop, "", kBranch, "-- R: limit i -- limit j", out[1] = b + 1; s.unloop = !s.Branch(b + 1 != a))
OP(PlusLoop, "", kBranch, "n -- R: limit i -- limit j",
   out[1] = c + a; s.unloop = !s.Branch(!CrossesLimit(c - b, a)))
OP(MinusLoop, "", kBranch, "u -- R: limit i -- limit j", out[1] = c - a; s.unloop = !s.Branch(c - b > a))
OP(Next, "", kBranch, "-- R: limit i -- limit j", out[1] = b - 1; s.unloop = !s.Branch(b != 0))
OP(Leave, "", kJump, "-- R: limit i --", s.Jump())
OP(Unloop, "unloop", kPlain, "-- R: limit i --")
OP(I, "i", kPlain, "-- i R: i -- i")
OP(Limit, "i'", kPlain, "-- limit R: limit i -- limit i")
OP(J, "j", kPlain, "-- j R: j limit i -- j limit i")
OP(K, "k", kPlain, "-- k R: k m j limit i -- k m j limit i")

// Literals, and words with their data at a known address.
OP(Literal, "", kPlain, "-- x", out[0] = operand)
OP(String, "", kPlain, "-- addr u", out[0] = PackedAddress(operand); out[1] = PackedSmall(operand))
OP(Field, "", kPlain, "addr -- field", out[0] = a + operand)
OP(FetchAt, "", kPlain, "-- x", out[0] = s.Load(operand))
OP(StoreAt, "", kPlain, "x --", s.Store(operand, a))
OP(TwoFetchAt, "", kPlain, "-- x y", out[0] = s.Load(operand + 8); out[1] = s.Load(operand))
OP(TwoStoreAt, "", kPlain, "x y --", s.Store(operand + 8, a); s.Store(operand, b))
OP(FLiteral, "", kPlain, "-- F: -- r", out[0] = operand)
OP(FFetchAt, "", kPlain, "-- F: -- r", out[0] = s.Load(operand))
OP(FStoreAt, "", kPlain, "-- F: r --", s.Store(operand, a))

// Locals. The operand is a slot, counted down from the top of the locals stack.
OP(Locals, "", kPlain, "--", return s.OpenLocals(operand))
OP(LocalFetch, "", kPlain, "-- x", out[0] = s.Local(operand))
OP(LocalStore, "", kPlain, "x --", s.Local(operand) = a)
OP(TwoLocalFetch, "", kPlain, "-- x y", out[0] = s.Local(operand); out[1] = s.Local(operand + 1))
OP(TwoLocalStore, "", kPlain, "x y --", s.Local(operand) = a; s.Local(operand + 1) = b)
OP(FLocalFetch, "", kPlain, "-- F: -- r", out[0] = s.Local(operand))
OP(FLocalStore, "", kPlain, "-- F: r --", s.Local(operand) = a)
OP(LocalAddress, "", kPlain, "-- addr", out[0] = s.LocalAddress(operand))

// Stacks.
OP(Noop, "noop", kPlain, "--")
OP(Dup, "dup", kPlain, "x -- x x")
OP(Drop, "drop", kPlain, "x --")
OP(Swap, "swap", kPlain, "x y -- y x")
OP(Over, "over", kPlain, "x y -- x y x")
OP(Rot, "rot", kPlain, "x y z -- y z x")
OP(MinusRot, "-rot", kPlain, "x y z -- z x y")
OP(Nip, "nip", kPlain, "x y -- y")
OP(Tuck, "tuck", kPlain, "x y -- y x y")
OP(TwoDup, "2dup", kPlain, "x y -- x y x y")
OP(TwoDrop, "2drop", kPlain, "x y --")
OP(TwoSwap, "2swap", kPlain, "w x y z -- y z w x")
OP(TwoOver, "2over", kPlain, "w x y z -- w x y z w x")
OP(TwoNip, "2nip", kPlain, "w x y z -- y z")
OP(TwoTuck, "2tuck", kPlain, "w x y z -- y z w x y z")
OP(TwoRot, "2rot", kPlain, "u v w x y z -- w x y z u v")
OP(QuestionDup, "?dup", kPlain, "x -- x x", s.drop = a == 0)
OP(Pick, "pick", kPlain, "u -- x", if (!s.Holds(a)) return kStackUnderflow; out[0] = s.Item(a))
OP(Roll, "roll", kPlain, "u --", if (!s.Holds(a)) return kStackUnderflow; s.Roll(a))
OP(ToR, ">r", kPlain, "x -- R: -- x")
OP(RFrom, "r>", kPlain, "-- x R: x --")
OP(RFetch, "r@", kPlain, "-- x R: x -- x")
OP(RDrop, "rdrop", kPlain, "-- R: x --")
OP(TwoToR, "2>r", kPlain, "x y -- R: -- x y")
OP(TwoRFrom, "2r>", kPlain, "-- x y R: x y --")
OP(TwoRFetch, "2r@", kPlain, "-- x y R: x y -- x y")
OP(TwoRDrop, "2rdrop", kPlain, "-- R: x y --")

// Arithmetic and logic.
OP(Plus, "+", kPlain, "x y -- z", out[0] = a + b)
OP(Minus, "-", kPlain, "x y -- z", out[0] = a - b)
OP(Star, "*", kPlain, "x y -- z", out[0] = a * b)
OP(Slash, "/", kPlain, "x y -- q", return DivideFloored(Signed(a), Signed(b), out[1], out[0]))
OP(Mod, "mod", kPlain, "x y -- r", return DivideFloored(Signed(a), Signed(b), out[0], out[1]))
OP(SlashMod, "/mod", kPlain, "x y -- r q", return DivideFloored(Signed(a), Signed(b), out[0], out[1]))
OP(StarSlash, "*/", kPlain, "x y z -- q", return DivideFloored(Product(a, b), Signed(c), out[1], out[0]))
OP(StarSlashMod, "*/mod", kPlain, "x y z -- r q", return DivideFloored(Product(a, b), Signed(c), out[0], out[1]))
OP(Negate, "negate", kPlain, "x -- y", out[0] = -a)
OP(Abs, "abs", kPlain, "n -- u", out[0] = Signed(a) < 0 ? -a : a)
OP(Min, "min", kPlain, "x y -- z", out[0] = Signed(a) < Signed(b) ? a : b)
OP(Max, "max", kPlain, "x y -- z", out[0] = Signed(a) > Signed(b) ? a : b)
OP(OnePlus, "1+", kPlain, "x -- y", out[0] = a + 1)
OP(OneMinus, "1-", kPlain, "x -- y", out[0] = a - 1)
OP(TwoStar, "2*", kPlain, "x -- y", out[0] = a << 1)
OP(TwoSlash, "2/", kPlain, "x -- y", out[0] = Signed(a) >> 1)
OP(And, "and", kPlain, "x y -- z", out[0] = a & b)
OP(Or, "or", kPlain, "x y -- z", out[0] = a | b)
OP(Xor, "xor", kPlain, "x y -- z", out[0] = a ^ b)
OP(Invert, "invert", kPlain, "x -- y", out[0] = ~a)
OP(LShift, "lshift", kPlain, "x u -- y", out[0] = a << (b & 63))
OP(RShift, "rshift", kPlain, "x u -- y", out[0] = a >> (b & 63))
OP(ARShift, "arshift", kPlain, "x u -- y", out[0] = Signed(a) >> (b & 63))
OP(UnderPlus, "under+", kPlain, "x y n -- z y", out[0] = a + c)

// Comparisons.
OP(Equal, "=", kPlain, "x y -- flag", out[0] = Flag(a == b))
OP(NotEqual, "<>", kPlain, "x y -- flag", out[0] = Flag(a != b))
OP(Less, "<", kPlain, "x y -- flag", out[0] = Flag(Signed(a) < Signed(b)))
OP(Greater, ">", kPlain, "x y -- flag", out[0] = Flag(Signed(a) > Signed(b)))
OP(LessEqual, "<=", kPlain, "x y -- flag", out[0] = Flag(Signed(a) <= Signed(b)))
OP(GreaterEqual, ">=", kPlain, "x y -- flag", out[0] = Flag(Signed(a) >= Signed(b)))
OP(ULess, "u<", kPlain, "x y -- flag", out[0] = Flag(a < b))
OP(UGreater, "u>", kPlain, "x y -- flag", out[0] = Flag(a > b))
OP(ULessEqual, "u<=", kPlain, "x y -- flag", out[0] = Flag(a <= b))
OP(UGreaterEqual, "u>=", kPlain, "x y -- flag", out[0] = Flag(a >= b))
OP(ZeroEqual, "0=", kPlain, "x -- flag", out[0] = Flag(a == 0))
OP(ZeroNotEqual, "0<>", kPlain, "x -- flag", out[0] = Flag(a != 0))
OP(ZeroLess, "0<", kPlain, "x -- flag", out[0] = Flag(Signed(a) < 0))
OP(ZeroGreater, "0>", kPlain, "x -- flag", out[0] = Flag(Signed(a) > 0))
OP(ZeroLessEqual, "0<=", kPlain, "x -- flag", out[0] = Flag(Signed(a) <= 0))
OP(ZeroGreaterEqual, "0>=", kPlain, "x -- flag", out[0] = Flag(Signed(a) >= 0))
OP(Within, "within", kPlain, "x low high -- flag", out[0] = Flag(a - b < c - b))

// Mixed and double arithmetic.
OP(SToD, "s>d", kPlain, "n -- n high", out[1] = Signed(a) >> 63)
OP(DToS, "d>s", kPlain, "low high -- low")
OP(MStar, "m*", kPlain, "x y -- low high", Split(Product(a, b), out))
OP(UMStar, "um*", kPlain, "x y -- low high", Split(UDoubleCell{a} * b, out))
OP(UMSlashMod, "um/mod", kPlain, "low high u -- r q", return DivideUnsigned(a, b, c, out[0], out[1]))
OP(FMSlashMod, "fm/mod", kPlain, "low high n -- r q",
   return DivideFloored(static_cast<DoubleCell>(Join(a, b)), Signed(c), out[0], out[1]))
OP(SMSlashRem, "sm/rem", kPlain, "low high n -- r q",
   return DivideSymmetric(static_cast<DoubleCell>(Join(a, b)), Signed(c), out[0], out[1]))
OP(DPlus, "d+", kPlain, "w x y z -- low high", Split(Join(a, b) + Join(c, d), out))
OP(DMinus, "d-", kPlain, "w x y z -- low high", Split(Join(a, b) - Join(c, d), out))
OP(MPlus, "m+", kPlain, "x y n -- low high", Split(Join(a, b) + Join(c, Signed(c) >> 63), out))
OP(DEqual, "d=", kPlain, "w x y z -- flag", out[0] = Flag(a == c && b == d))
OP(DZeroEqual, "d0=", kPlain, "x y -- flag", out[0] = Flag((a | b) == 0))

// Addresses.
OP(Cells, "cells", kPlain, "n -- bytes", out[0] = a * 8)
OP(CellPlus, "cell+", kPlain, "addr -- next", out[0] = a + 8)
OP(Chars, "chars", kPlain, "n -- n")
OP(CharPlus, "char+", kPlain, "addr -- next", out[0] = a + 1)
OP(Floats, "floats", kPlain, "n -- bytes", out[0] = a * 8)
OP(FloatPlus, "float+", kPlain, "addr -- next", out[0] = a + 8)
OP(Aligned, "aligned", kPlain, "addr -- next", out[0] = Aligned(a))
OP(Bounds, "bounds", kPlain, "addr u -- end addr", out[0] = a + b)
OP(SlashString, "/string", kPlain, "addr u n -- rest length", out[0] = a + c; out[1] = b - c)

// Memory. CHECKED(address) faults unless 16 bytes there can be reached.
OP(Fetch, "@", kPlain, "addr -- x", CHECKED(a); out[0] = s.Load(a))
OP(Store, "!", kPlain, "x addr --", CHECKED(b); s.Store(b, a))
OP(PlusStore, "+!", kPlain, "n addr --", CHECKED(b); s.Store(b, s.Load(b) + a))
OP(CFetch, "c@", kPlain, "addr -- char", CHECKED(a); out[0] = s.Load(a, uint8_t{}))
OP(CStore, "c!", kPlain, "char addr --", CHECKED(b); s.Store(b, static_cast<uint8_t>(a)))
OP(UWFetch, "uw@", kPlain, "addr -- u", CHECKED(a); out[0] = s.Load(a, uint16_t{}))
OP(SWFetch, "sw@", kPlain, "addr -- n", CHECKED(a); out[0] = s.Load(a, int16_t{}))
OP(WStore, "w!", kPlain, "x addr --", CHECKED(b); s.Store(b, static_cast<uint16_t>(a)))
OP(ULFetch, "ul@", kPlain, "addr -- u", CHECKED(a); out[0] = s.Load(a, uint32_t{}))
OP(SLFetch, "sl@", kPlain, "addr -- n", CHECKED(a); out[0] = s.Load(a, int32_t{}))
OP(LStore, "l!", kPlain, "x addr --", CHECKED(b); s.Store(b, static_cast<uint32_t>(a)))
OP(TwoFetch, "2@", kPlain, "addr -- x y", CHECKED(a); out[0] = s.Load(a + 8); out[1] = s.Load(a))
OP(TwoStore, "2!", kPlain, "x y addr --", CHECKED(c); s.Store(c + 8, a); s.Store(c, b))
OP(Count, "count", kPlain, "addr -- text u", CHECKED(a); out[0] = a + 1; out[1] = s.Load(a, uint8_t{}))
OP(On, "on", kPlain, "addr --", CHECKED(a); s.Store(a, Flag(true)))
OP(Off, "off", kPlain, "addr --", CHECKED(a); s.Store(a, Flag(false)))

// The data space.
OP(Here, "here", kPlain, "-- addr", out[0] = s.Load(kDpAddress))
OP(Allot, "allot", kPlain, "n --", return s.Allot(a))
OP(Comma, ",", kPlain, "x --", return s.Comma(a))
OP(CComma, "c,", kPlain, "char --", return s.Comma(static_cast<uint8_t>(a)))

// Floating point. The stack holds the bits of each number.
OP(FFetch, "f@", kPlain, "addr -- F: -- r", CHECKED(a); out[0] = s.Load(a))
OP(FStore, "f!", kPlain, "addr -- F: r --", CHECKED(a); s.Store(a, b))
OP(FDup, "fdup", kPlain, "-- F: x -- x x")
OP(FDrop, "fdrop", kPlain, "-- F: x --")
OP(FSwap, "fswap", kPlain, "-- F: x y -- y x")
OP(FOver, "fover", kPlain, "-- F: x y -- x y x")
OP(FRot, "frot", kPlain, "-- F: x y z -- y z x")
OP(FNip, "fnip", kPlain, "-- F: x y -- y")
OP(FTuck, "ftuck", kPlain, "-- F: x y -- y x y")
OP(FPlus, "f+", kPlain, "-- F: x y -- z", out[0] = FloatArithmetic(a, std::plus(), b))
OP(FMinus, "f-", kPlain, "-- F: x y -- z", out[0] = FloatArithmetic(a, std::minus(), b))
OP(FStar, "f*", kPlain, "-- F: x y -- z", out[0] = FloatArithmetic(a, std::multiplies(), b))
OP(FSlash, "f/", kPlain, "-- F: x y -- z", out[0] = FloatArithmetic(a, std::divides(), b))
OP(FNegate, "fnegate", kPlain, "-- F: x -- y", out[0] = a ^ kSignBit)
OP(FAbs, "fabs", kPlain, "-- F: x -- y", out[0] = a & ~kSignBit)
OP(FSqrt, "fsqrt", kPlain, "-- F: x -- y", out[0] = Bits(SquareRoot(Real(a))))
OP(FEqual, "f=", kPlain, "-- flag F: x y --", out[0] = Flag(Real(a) == Real(b)))
OP(FNotEqual, "f<>", kPlain, "-- flag F: x y --", out[0] = Flag(Real(a) != Real(b)))
OP(FLess, "f<", kPlain, "-- flag F: x y --", out[0] = Flag(Real(a) < Real(b)))
OP(FGreater, "f>", kPlain, "-- flag F: x y --", out[0] = Flag(Real(a) > Real(b)))
OP(FLessEqual, "f<=", kPlain, "-- flag F: x y --", out[0] = Flag(Real(a) <= Real(b)))
OP(FGreaterEqual, "f>=", kPlain, "-- flag F: x y --", out[0] = Flag(Real(a) >= Real(b)))
OP(FZeroEqual, "f0=", kPlain, "-- flag F: x --", out[0] = Flag(Real(a) == 0))
OP(FZeroLess, "f0<", kPlain, "-- flag F: x --", out[0] = Flag(Real(a) < 0))
OP(FZeroGreater, "f0>", kPlain, "-- flag F: x --", out[0] = Flag(Real(a) > 0))
OP(SToF, "s>f", kPlain, "n -- F: -- r", out[0] = Bits(static_cast<double>(Signed(a))))
OP(FToS, "f>s", kPlain, "-- n F: r --", out[0] = Truncate(Real(a)))

// clang-format on
