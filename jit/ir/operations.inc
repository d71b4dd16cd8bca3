// Every operation of the IR, each defined once:
//
//   OPERATION(Name, "text", operands, properties)
//
// `operands` spells those in a, b and c: `i` is an integer, `f` a float, `x`
// either, and a capital may be absent. ir.h defines the properties. Passes ask
// this table, so the order of its rows means nothing.

// clang-format off

// In no block's code. A constant's bits are in `number`.
OPERATION(Constant, "constant", "", kGives)
OPERATION(Phi, "phi", "", kGives)

OPERATION(Add, "add", "ii", kPure | kCommutes | kDeferrable)
OPERATION(Subtract, "subtract", "ii", kPure | kDeferrable | kOverwrites)
OPERATION(Multiply, "multiply", "ii", kPure | kCommutes | kDeferrable | kOverwrites)
OPERATION(And, "and", "ii", kPure | kCommutes | kDeferrable | kOverwrites)
OPERATION(Or, "or", "ii", kPure | kCommutes | kDeferrable | kOverwrites)
OPERATION(Xor, "xor", "ii", kPure | kCommutes | kDeferrable | kOverwrites)
OPERATION(ShiftLeft, "shift_left", "ii", kPure | kDeferrable | kOverwrites)
OPERATION(ShiftRight, "shift_right", "ii", kPure | kDeferrable | kOverwrites)
OPERATION(ShiftRightSigned, "shift_right_signed", "ii", kPure | kDeferrable | kOverwrites)
OPERATION(Abs, "abs", "i", kPure)
OPERATION(Min, "min", "ii", kPure | kCommutes | kDeferrable | kOverwrites)
OPERATION(Max, "max", "ii", kPure | kCommutes | kDeferrable | kOverwrites)
OPERATION(MultiplyHigh, "multiply_high", "ii", kPure | kCommutes)
OPERATION(MultiplyHighUnsigned, "multiply_high_unsigned", "ii", kPure | kCommutes)
// Floored. b is positive.
OPERATION(Divide, "divide", "ii", kPure | kTraps)
// a and c are the low and high halves, and c is below b.
OPERATION(DivideUnsigned, "divide_unsigned", "iii", kPure | kTraps)
// The number of the highest bit that is set. a is not 0.
OPERATION(HighestBit, "highest_bit", "i", kPure)
// (a << shift) + number + b.
OPERATION(AddAddress, "add_address", "ii", kPure | kAddresses)
// b if the deferred comparison c holds, and otherwise a.
OPERATION(Select, "select", "iii", kPure | kOverwrites)
// A Forth flag, and its lowest bit.
OPERATION(Compare, "compare", "xx", kPure | kTests | kDeferrable)
OPERATION(CompareBit, "compare_bit", "xx", kPure | kTests)

// Of two NaNs these give the first, so none of them commutes.
OPERATION(FloatAdd, "float_add", "ff", kPure)
OPERATION(FloatSubtract, "float_subtract", "ff", kPure)
OPERATION(FloatMultiply, "float_multiply", "ff", kPure)
OPERATION(FloatDivide, "float_divide", "ff", kPure)
OPERATION(FloatNegate, "float_negate", "f", kPure)
OPERATION(FloatAbs, "float_abs", "f", kPure)
OPERATION(FloatRoot, "float_root", "f", kPure)
OPERATION(FloatFloor, "float_floor", "f", kPure)
OPERATION(FloatNearest, "float_nearest", "f", kPure)
OPERATION(FloatTruncate, "float_truncate", "f", kPure)
// These give a if b is a NaN, and otherwise b unless a is further out.
OPERATION(FloatMin, "float_min", "ff", kPure)
OPERATION(FloatMax, "float_max", "ff", kPure)
OPERATION(ToFloat, "to_float", "i", kPure)
OPERATION(ToInteger, "to_integer", "f", kPure)
// The same bits, in the other kind of register.
OPERATION(Reinterpret, "reinterpret", "x", kPure)

// The top of the data stack, on entry and after a call.
OPERATION(Top, "top", "", kGives)
// On entry, the item that is `number` places under it.
OPERATION(Passed, "passed", "", kGives | kNumbered)
// On entry by an indirect call, the number of the word that is called.
OPERATION(Called, "called", "", kGives)
// Of `stack`, at its position 0.
OPERATION(Depth, "depth", "", kGives | kOnStack)
// From and to position `number`. b is the depth, unless that HasRegister.
OPERATION(StackLoad, "stack_load", "II", kGives | kOnStack | kNumbered)
OPERATION(StackStore, "stack_store", "xI", kStays | kOnStack | kNumbered)
// Position `number` of the data stack, as it would be if its depth were a.
OPERATION(Pick, "pick", "i", kGives | kNumbered)
// Moves the data item a places below position `number` up to there.
OPERATION(Roll, "roll", "i", kStays | kNumbered)
// Makes position `number` of `stack` its position 0.
OPERATION(Adjust, "adjust", "", kStays | kOnStack | kNumbered)

// From and to the Forth address (a << shift) + number.
OPERATION(Load, "load", "I", kGives | kAddresses)
OPERATION(Store, "store", "Ix", kWrites | kAddresses)

// Each has a on top of the data stack. The first has b and c under that, and
// CallSites as its `number`. The others stand at the site `number`: they
// perform the token b, and have the engine do the instruction.
OPERATION(Call, "call", "iII", kCalls | kAtSite)
OPERATION(CallIndirect, "call_indirect", "ii", kCalls | kAtSite)
OPERATION(SlowStep, "slow_step", "i", kCalls | kAtSite)
// The first goes on into its word, and the second follows once that has
// returned or thrown.
OPERATION(Catch, "catch", "i", kCalls | kAtSite)
OPERATION(EndCatch, "end_catch", "i", kCalls | kAtSite)

// `number` is a vm::DirectCall. Its inputs and outputs are numbered from 0.
OPERATION(Argument, "argument", "x", kStays | kNumbered)
OPERATION(CallPure, "call_pure", "", kDirect)
OPERATION(CallReader, "call_reader", "", kDirect | kLeaves)
OPERATION(CallWriter, "call_writer", "", kDirect | kLeaves | kWrites)
OPERATION(Result, "result", "", kGives | kNumbered)

// For the journal (vm/engine/journal.h). The front end makes a Decision for
// each branch, taken if `number` is 1. The journal pass joins them: it has the
// four low bytes of `number` written from `decisions` past the cursor.
OPERATION(Decision, "decision", "", kStays | kNumbered)
OPERATION(WriteDecisions, "write_decisions", "", kStays | kNumbered | kTallies)
// Notes the token a. With `number` 1, it counts that word's event too.
OPERATION(NoteTarget, "note_target", "i", kStays | kNumbered)
// Notes a return to the token a that ends `number` calls.
OPERATION(NoteStray, "note_stray", "i", kStays | kNumbered)
// Moves the cursors on by `events` and `decisions`.
OPERATION(Tally, "tally", "", kStays | kTallies)
// The same, and then has the grant renewed if it is spent. The last event is at
// the site `number`, and is the token a if there is one. The second also leaves
// if a request is then waiting.
OPERATION(Renew, "renew", "I", kStays | kTallies | kAtSite)
OPERATION(RenewOrLeave, "renew_or_leave", "", kLeaves | kTallies | kAtSite)

// Fails if the condition holds of a and b.
OPERATION(Guard, "guard", "xx", kLeaves | kTests)
// With `number` 1 it must pass every valid address.
OPERATION(CheckAddress, "check_address", "i", kLeaves | kNumbered)
// Position -`number` of `stack` exists.
OPERATION(CheckItems, "check_items", "", kLeaves | kOnStack | kNumbered)
// Position `number` - 1 of `stack` exists.
OPERATION(CheckRoom, "check_room", "", kLeaves | kOnStack | kNumbered)
OPERATION(CheckRequests, "check_requests", "", kLeaves)
OPERATION(CheckHostStack, "check_host_stack", "", kLeaves)

OPERATION(Jump, "jump", "", kEnds)
// To successor 1 if the condition holds of a and b.
OPERATION(Branch, "branch", "xx", kEnds | kTests)
// With a on top of the data stack.
OPERATION(Return, "return", "i", kEnds)
OPERATION(Leave, "leave", "", kEnds | kLeaves)

// clang-format on
