// Compiles a kernel for one polynomial, whose coefficients become constants, and runs it on typed arrays, four values at a time.
//
//   node examples/polynomial.mjs
import { constFloat, constInt, float, functionType, IRBuilder, i32, Module, ptr, vectorType, voidType } from 'tinsel-codegen';
import { jit } from 'tinsel-codegen/node';

const LANES = 4;

/** `void evaluate(float *out, float *in, int groups)`. The coefficients start with that of the highest power. */
function polynomialKernel(coefficients) {
  const module = new Module('polynomial');
  const group = vectorType(float, LANES);
  const fn = module.addFunction('evaluate', functionType(voidType, [ptr, ptr, i32]), { parameterNames: ['out', 'in', 'groups'] });
  const [output, input, groups] = fn.parameters;
  const [entry, loop, done] = ['entry', 'loop', 'done'].map((name) => fn.addBlock(name));

  const builder = new IRBuilder(entry);
  builder.createCondBr(builder.createICmp('sgt', groups, constInt(i32, 0)), loop, done);

  builder.setInsertPoint(loop);
  const index = builder.createPhi(i32, 'index');
  const x = builder.createLoad(group, builder.createGEP(group, input, [index]), { align: 4, name: 'x' });
  const y = coefficients
    .map((value) => constFloat(group, value))
    .reduce((sum, next) => builder.createFAdd(builder.createFMul(sum, x), next));
  builder.createStore(y, builder.createGEP(group, output, [index]), { align: 4 });
  const next = builder.createAdd(index, constInt(i32, 1), 'next');
  index.addIncoming(constInt(i32, 0), entry).addIncoming(next, loop);
  builder.createCondBr(builder.createICmp('slt', next, groups), loop, done);

  builder.setInsertPoint(done);
  builder.createRet();
  return module;
}

// 2x³ − 3x + 1
const native = jit(polynomialKernel([2, 0, -3, 1]));
const xs = Float32Array.from({ length: 8 }, (_, index) => index - 2);
const ys = new Float32Array(xs.length);
native.functions.evaluate(ys, xs, xs.length / LANES);
native.dispose();
console.log(ys.join(' '));
