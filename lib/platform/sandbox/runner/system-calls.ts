// A seccomp filter for commands, in the kernel's classic BPF. It closes the ways to read a file without moving its access
// time, by which the runner knows what was opened, and some parts of the kernel that no script needs.

const [LOAD, IF_EQUAL, IF_AT_LEAST, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x35, 0x45, 0x06];
const [ALLOW, NOT_PERMITTED, NO_SUCH_CALL] = [0x7fff0000, 0x50001, 0x50026];
const O_NOATIME = 0o1000000;
const F_SETFL = 4;
/** Calls from this number on belong to x86's x32 interface. */
const X32 = 0x40000000;

/** Where the filter's input has each fact. An argument's lower half comes first. */
const [CALL, ARCHITECTURE] = [0, 4];
const argument = (index: number) => 16 + 8 * index;

/** openat2, whose flags a filter cannot see, and io_uring_setup have these numbers on every architecture. */
const SHARED = [437, 425];

/** `opens` has open and openat, each with the place of its flags. `absent` has bpf, perf_event_open, userfaultfd and the keyring's. */
const CALLS: Record<
  string,
  { id: number; opens: [number, number][]; fcntl: number; absent: number[] } | undefined
> = {
  x64: {
    id: 0xc000003e,
    opens: [
      [2, 1],
      [257, 2],
    ],
    fcntl: 72,
    absent: [321, 298, 323, 248, 249, 250],
  },
  arm64: { id: 0xc00000b7, opens: [[56, 2]], fcntl: 25, absent: [280, 241, 282, 217, 218, 219] },
};

type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, value: number];

const load = (place: number): Instruction => [LOAD, 0, 0, place];
const answer = (verdict: number): Instruction => [RETURN, 0, 0, verdict];
const when = (test: number, value: number, ...then: Instruction[]): Instruction[] => [
  [test, 0, then.length, value],
  ...then,
];
const unlessNoAtime = (index: number) => [
  load(argument(index)),
  ...when(IF_ANY_BIT, O_NOATIME, answer(NOT_PERMITTED)),
  answer(ALLOW),
];

export function systemCallFilter(): Buffer {
  const calls = CALLS[process.arch];
  if (!calls) throw new Error(`The sandbox does not know the system calls of ${process.arch}.`);
  const rules = [
    load(CALL),
    ...when(IF_AT_LEAST, X32, answer(NO_SUCH_CALL)),
    ...[...SHARED, ...calls.absent].flatMap((call) => when(IF_EQUAL, call, answer(NO_SUCH_CALL))),
    ...calls.opens.flatMap(([call, flags]) => when(IF_EQUAL, call, ...unlessNoAtime(flags))),
    ...when(IF_EQUAL, calls.fcntl, load(argument(1)), ...when(IF_EQUAL, F_SETFL, ...unlessNoAtime(2))),
    answer(ALLOW),
  ];
  return Buffer.concat(
    [load(ARCHITECTURE), ...when(IF_EQUAL, calls.id, ...rules), answer(NO_SUCH_CALL)].map(encode),
  );
}

function encode([code, skipIfTrue, skipIfFalse, value]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(value, 4);
  return bytes;
}
