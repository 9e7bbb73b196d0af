import { expect, test } from 'vitest';
import { collect, newCommand, parseArguments } from '../../src/cli/command.ts';

function parse(...args: string[]) {
  const command = newCommand('llc').argument('[input]').option('-o <file>').option('-I <folder>', '', collect);
  parseArguments(command.option('--name <text>').option('--on'), args);
  return { ...command.opts(), input: command.args[0] };
}

test.each([
  [['-name=a=b'], { name: 'a=b' }],
  [['--name', '-x'], { name: '-x' }],
  [['-name='], { name: '' }],
  [['-o', '-', '-'], { o: '-', input: '-' }],
  [['-o=out'], { o: 'out' }],
  [['-Ia=b', '-I', 'c', '-I=d'], { I: ['a=b', 'c', 'd'] }],
  [['-on=true'], { on: true }],
  [['-on=0'], {}],
  [['--', '-on'], { input: '-on' }],
])("reads %j as LLVM's tools do", (args, options) => {
  expect(parse(...args)).toEqual(options);
});

test.each([
  [['-optimize'], "unknown option '--optimize'"],
  [['-on=maybe'], 'either true or false'],
  [['-name'], 'argument missing'],
  [['-o', '-name=x'], "'-o' needs a value"],
  [['a', 'b'], 'too many arguments'],
])('refuses %j', (args, message) => {
  expect(() => parse(...args)).toThrow(message);
});
