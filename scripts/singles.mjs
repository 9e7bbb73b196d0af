// For the bundle that compiles one module and exits: keeps the fields of the classes that it makes only once in global variables.
//
// `this.fn.opcodes[inst]` becomes `opcodes$7[inst]`, and their methods lose the receiver. Below V8's top tier that saves a call for each
// link of the chain, and the top tier takes a global that never changes as a constant. All of it rests on there being one instance, so
// making a second is an internal error. Code that cannot name the class, as through an interface, reaches the fields by accessors.
import { dirname } from 'node:path';
import { SyntaxKind as Kind } from 'typescript/ast';
import { declarationsOf, hasModifier, withoutCast } from './syntax.mjs';

/** By folder. A class that any input or flag can make twice does not belong here. */
const SINGLE_CLASSES = {
  analysis: 'BlockFrequency',
  ir: 'Module TypeTable ConstantPool AttributeTable Metadata Body',
  'ir/text': `TextReader Parsers Lexer TypeParser ConstantParser AttributeParser MetadataParser GlobalParser BodySkipper BodyParser
    OperandParser Locals CallParser`,
  'ir/verify': 'TypeRules BodyVerifier CallVerifier',
  mc: 'RegisterInfo ObjectStreamer Relaxer',
  mir: 'Code MachineFunction FlowGraph Frame Pool Builder',
  codegen: 'PassRunner FlowAnalysis',
  'codegen/translate': `Translator Values TypeLowering Operations MemoryAccesses Blocks OrderRepair Probabilities Branches Calls Signatures
    IntrinsicCall Intrinsics`,
  'codegen/promote': 'SlotPromotion Variables',
  'codegen/legalize': 'Legalizer Pieces Rewriter',
  'codegen/combine': 'Combiner Widths Extensions Expressions',
  'codegen/select': 'BankSelector InstructionSelector',
  'codegen/loops': 'ConstantHoisting',
  'codegen/allocate': `Allocator Homes GreedyAllocator Positions Occupancy Liveness Segments Webs Pieces Assigner RegionSplitter MoveSchedule
    Transfers`,
  'codegen/frame': 'FrameLowering',
  'codegen/layout': 'BlockPlacement BlockOrder TailMerger',
  'codegen/emit': 'FunctionEmitter GlobalSymbols',
};

/** Interfaces, each with the one class that implements it. */
const IMPLEMENTED = { Context: 'PassRunner' };

/** Stands on both sides of the value of a local that only copies a field. */
const COPY = '/*copy*/';

function singleClasses(nodes) {
  const classes = nodes.filter((node) => node.kind === Kind.ClassDeclaration);
  return Object.entries(SINGLE_CLASSES).flatMap(([folder, names]) =>
    names.split(/\s+/).map((name) => {
      const isInFolder = (node) => dirname(node.getSourceFile().fileName).endsWith(`/src/${folder}`);
      const found = classes.find((node) => node.name.text === name && isInFolder(node));
      if (!found) throw new Error(`scripts/singles.mjs lists ${name}, which is no class in src/${folder}`);
      return found;
    }),
  );
}

const keyOf = (element) => (element.propertyName ?? element.name).text;
const isField = (member) => member?.kind === Kind.PropertyDeclaration || member?.kind === Kind.Parameter;
const isName = ({ kind }) => kind === Kind.ThisKeyword || kind === Kind.Identifier;

function fieldsOf({ members }) {
  return [...members].flatMap((member) => {
    if (member.kind === Kind.Constructor) return member.parameters.filter(({ modifiers }) => modifiers?.length > 0);
    return member.kind === Kind.PropertyDeclaration && !hasModifier(member, Kind.StaticKeyword) ? [member] : [];
  });
}

export class Singles {
  /** By class and by field: its global. */
  instances = new Map();
  fields = new Map();
  /** By node: the field that a property access reaches, or the fields that a destructuring takes. */
  accesses = new Map();
  patterns = new Map();
  /** Names that are reached in some other way, so that even a private field needs its accessors. */
  exposed = new Set();
  getters = new Set();

  constructor(project, nodes) {
    const redefined = new Set(nodes.filter((node) => hasModifier(node, Kind.OverrideKeyword)).map(({ name }) => name.text));
    for (const owner of singleClasses(nodes)) {
      this.instances.set(owner, `the${owner.name.text}$$${this.instances.size}`);
      for (const field of fieldsOf(owner))
        if (!redefined.has(field.name.text)) this.fields.set(field, `${field.name.text}$$${this.fields.size}`);
    }
    const names = new Set([...this.fields.keys()].map(({ name }) => name.text));
    for (const owner of this.instances.keys()) this.findInterface(owner, nodes);
    this.findGetters(project, nodes);
    const accesses = nodes.filter((node) => node.kind === Kind.PropertyAccessExpression && names.has(node.name.text));
    declarationsOf(
      project,
      accesses.map(({ name }) => name),
    ).forEach((field, index) => {
      const access = accesses[index];
      if (!this.fields.has(field)) return;
      if (this.isPure(access)) this.accesses.set(access, field);
      else this.exposed.add(field);
    });
    for (const pattern of nodes.filter((node) => node.kind === Kind.ObjectBindingPattern)) this.examinePattern(project, pattern, names);
  }

  /** A member of the interface stands for the class's field of that name. */
  findInterface(owner, nodes) {
    const implemented = (node) => node.kind === Kind.InterfaceDeclaration && IMPLEMENTED[node.name.text] === owner.name.text;
    const isBeside = (node) => dirname(node.getSourceFile().fileName) === dirname(owner.getSourceFile().fileName);
    if (!Object.values(IMPLEMENTED).includes(owner.name.text)) return;
    for (const member of nodes.find((node) => implemented(node) && isBeside(node)).members)
      this.fields.set(member, this.fields.get(fieldsOf(owner).find(({ name }) => name.text === member.name.text)));
  }

  findGetters(project, nodes) {
    const names = new Set(nodes.filter(({ kind }) => kind === Kind.GetAccessor).map(({ name }) => name.text));
    const reads = nodes.filter((node) => node.kind === Kind.PropertyAccessExpression && names.has(node.name.text));
    declarationsOf(
      project,
      reads.map(({ name }) => name),
    ).forEach((member, index) => {
      if (!isField(member)) this.getters.add(reads[index]);
    });
  }

  examinePattern(project, pattern, names) {
    const keys = pattern.elements.map(keyOf);
    if (!keys.some((key) => names.has(key))) return;
    const { checker } = project;
    const { parent } = pattern;
    const type = checker.getTypeAtLocation(parent.initializer ?? pattern);
    const fields = keys.map((key) => key && checker.getPropertyOfType(type, key)?.declarations[0]?.resolve(project));
    const isPlain = ({ name, initializer, dotDotDotToken }) => name.kind === Kind.Identifier && !initializer && !dotDotDotToken;
    const isWhole = parent.kind === Kind.VariableDeclaration && parent.initializer && this.isPure(parent.initializer);
    const canRead = (field) => this.fields.has(field) || (isField(field) && isName(parent.initializer));
    if (isWhole && pattern.elements.every(isPlain) && fields.every(canRead)) this.patterns.set(parent, fields);
    else for (const field of fields) this.exposed.add(field);
  }

  /** Whether a receiver can go unevaluated. */
  isPure(expression) {
    const node = withoutCast(expression);
    if (node.kind !== Kind.PropertyAccessExpression) return isName(node);
    return !node.questionDotToken && !this.getters.has(node) && this.isPure(node.expression);
  }

  globals() {
    return [...this.instances.values(), ...new Set(this.fields.values())];
  }

  /** The text of `node`, if it concerns a field that has moved. */
  print(node, print) {
    if (this.accesses.has(node)) return this.fields.get(this.accesses.get(node));
    if (this.patterns.has(node)) {
      const source = (element, index) => this.fields.get(this.patterns.get(node)[index]) ?? `${print(node.initializer)}.${keyOf(element)}`;
      return node.name.elements.map((element, index) => `${element.name.text} = ${COPY}${source(element, index)}${COPY}`).join();
    }
    if (node.kind !== Kind.PropertyDeclaration || !this.fields.has(node)) return undefined;
    return node.initializer ? `${node.name.text}$ = void (${this.fields.get(node)} = ${print(node.initializer)});` : ';';
  }

  /** What goes before the first member of such a class: the check, and the accessors. */
  before(member) {
    const owner = member.parent;
    const instance = this.instances.get(owner);
    if (!instance || owner.members[0] !== member) return '';
    const fields = fieldsOf(owner).filter((field) => this.fields.has(field));
    const copies = fields
      .filter(({ kind }) => kind === Kind.Parameter)
      .map((field) => `${this.fields.get(field)} = this.${field.name.text};`);
    const accessors = fields
      .filter((field) => this.exposed.has(field) || !hasModifier(field, Kind.PrivateKeyword))
      .map((field) => [field.name.text, this.fields.get(field)])
      .map(([name, global]) => `get ${name}() { return ${global}; } set ${name}(value) { ${global} = value; }`);
    return `${instance} = (() => {
      if (${instance}) throw new Error('a second ${owner.name.text} was made, though scripts/singles.mjs lists it');
      ${instance} = this; ${copies.join('')}
    })(); ${accessors.join('\n')}`;
  }

  /** A local that served only as a receiver need not be loaded. `body` is the text of a function. */
  withoutIdleLocals(body) {
    return body.replace(/(\w+) = \/\*copy\*\/(.*?)\/\*copy\*\//g, (_, local, field) => {
      const mentions = body.match(new RegExp(`(?<![\\w$]|[^.]\\.)${local}(?![\\w$])`, 'g'));
      return `${local} = ${mentions.length > 1 ? field : 0}`;
    });
  }
}
