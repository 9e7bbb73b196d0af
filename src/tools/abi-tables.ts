/** The report of how a signature's values travel, as a table for people. */
import type { PartReport, SignatureReport, ValueReport } from '../codegen/abi-report.ts';
import { symbolName } from '../mir/syntax.ts';
import { toByteString } from '../support/byte-strings.ts';

export const ABI_HEADINGS = ['Value', 'Type', 'Bits', 'Location', 'As'];
const EXTENSIONS = { any: 'other bits undefined', sign: 'sign-extended', zero: 'zero-extended', float: 'converted' };

export interface SignatureTable {
  readonly title: string;
  readonly signature: string;
  /** A row whose first cell is empty has a further part of the value above. */
  readonly rows: readonly string[][];
  readonly remarks: readonly string[];
}

export function signatureTable(report: SignatureReport): SignatureTable {
  const { name, caller, type, convention, stackBytes, poppedBytes, returnsAddressIn } = report;
  const callee = name === undefined ? 'a pointer' : symbolName(toByteString(name));
  const rows = [
    ...report.arguments.flatMap((value) =>
      valueRows(value.argument === undefined ? 'result address' : `argument ${value.argument}`, value),
    ),
    ...report.presets.map(({ register, value }) => ['constant', '', '', register, `${value}`]),
    ...report.results.flatMap((value) => valueRows('result', value)),
    ...(returnsAddressIn ? [['result', 'ptr', '', returnsAddressIn, 'the address of the result']] : []),
  ];
  const remarks = rows.length === 0 ? ['No arguments or results.'] : [];
  if (stackBytes > 0) remarks.push(`${stackBytes} bytes of stack; the callee pops ${poppedBytes || 'none'}.`);
  const title = caller === undefined ? callee : `call of ${callee} in ${symbolName(toByteString(caller))}`;
  return { title, signature: `${convention} ${type}`, rows, remarks };
}

function valueRows(label: string, { offset, type, widenedTo, mode, parts }: ValueReport): string[][] {
  const head = [
    offset === undefined ? label : `${label} +${offset}`,
    widenedTo ? `${type} in ${widenedTo}` : mode === 'byval' ? 'byval' : type,
  ];
  return parts.map((part, index) => [
    ...(index === 0 ? head : ['', '']),
    mode === 'indirect' || part.bits === 0 ? '' : `${part.firstBit}-${part.firstBit + part.bits - 1}`,
    part.register ?? `stack+${part.stackOffset}`,
    mode === 'indirect' ? 'the address of a copy' : describeCarrier(part),
  ]);
}

function describeCarrier({ type, bits, stackBytes, extension }: PartReport): string {
  const bytes = `${stackBytes} byte${stackBytes === 1 ? '' : 's'}`;
  if (type === undefined) return bytes;
  if (extension === undefined) return type;
  // A slot may hold less than the register that it is loaded into.
  return stackBytes !== undefined && stackBytes * 8 <= bits ? bytes : `${type}, ${EXTENSIONS[extension]}`;
}
