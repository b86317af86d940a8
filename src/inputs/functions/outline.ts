/**
 * Splits a module into its outline and its function bodies. The outline is all that matters to a test that
 * loads the module and calls nothing: top-level code, signatures, and whatever in a body acts at load time.
 */
import { type ParseResult, parseSync } from 'oxc-parser';
import { shortDigest } from '../digest';

export interface Part {
  /** Empty for the outline. `2.0` is the first function nested in the third. */
  id: string;
  name: string;
  /** The body, without its braces. */
  start: number;
  end: number;
  /** Where the whole function ends. */
  functionEnd: number;
  /** The functions and classes directly in it, signatures included. What is there says nothing of whether it ran. */
  nested: { start: number; end: number }[];
  /** Of its text, with the bodies nested in it left out. */
  digest: string;
  parent: Part | undefined;
}

interface SyntaxNode {
  type: string;
  start: number;
  end: number;
  name?: unknown;
  [key: string]: unknown;
}

const FUNCTIONS = new Set(['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression']);
/** Syntax that a compiler or the runtime acts on, or may refuse, while the module loads. */
const ACTS_ON_LOAD = new Set([
  'ImportExpression',
  'MetaProperty',
  'Decorator',
  'AccessorProperty',
  'WithStatement',
  'JSXSpreadChild',
  'JSXNamespacedName',
  'TSEnumDeclaration',
  'TSModuleDeclaration',
  'TSParameterProperty',
  'TSTypeAssertion',
]);
/** Hoisted mocks, imports that are resolved early, and exports that Node finds by scanning the text. */
const NAMES_THAT_ACT_ON_LOAD = new Set(['vi', 'vitest', 'jest', 'require', 'exports', 'module', 'eval']);
const PRAGMA = /@(jsx|vite|jest|flow|ts-)|sourceMappingURL|sourceURL/;
const TYPE_KEYS = /^(typeAnnotation|typeArguments|typeParameters|returnType|superTypeArguments|implements)$/;
const TYPE_DECLARATIONS = /^TS(InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction)$/;
const BINDING_KEYS = /^(id|params|param)$/;

/** The outline first, then each function before those nested in it. `undefined` if it does not parse cleanly. */
export function outline(file: string, text: string): Part[] | undefined {
  const lang = /\.[cm]?ts$/.test(file) ? 'ts' : file.endsWith('.tsx') ? 'tsx' : 'jsx';
  const parse = (source: string): ParseResult =>
    parseSync(file, source, { lang, sourceType: 'unambiguous', showSemanticErrors: true });
  const parsed = parse(text);
  if (parsed.errors.length > 0) return undefined;
  // A runner may load a script as strict code, which refuses more.
  const loadsStrictly =
    parsed.module.hasModuleSyntax || parse(`'use strict';${text.replace(/^#!/, '//')}`).errors.length === 0;
  const survey = new Survey(text.length);
  survey.visit(parsed.program as unknown as SyntaxNode, undefined, survey.top, false);
  if (survey.hasBadRegex) return undefined;

  const imports = parsed.module.staticImports.map(({ entries }) =>
    entries.map((entry) => entry.localName.value),
  );
  // TypeScript drops an import that nothing uses, so a body can decide whether another module loads at all.
  const droppable = lang === 'jsx' ? [] : imports;
  const usedImports = droppable.map((names) => names.some((name) => survey.users.has(name)));
  const shadowed = droppable.flat().filter((name) => survey.bindings.has(name));
  for (const name of shadowed) for (const part of survey.users.get(name) ?? []) survey.pinned.add(part);

  const ownText = (part: Part): string => {
    const cuts = [
      part.start,
      ...(survey.children.get(part) ?? []).flatMap(({ start, end }) => [start, end]),
      part.end,
    ];
    return JSON.stringify(cuts.flatMap((cut, i) => (i % 2 === 0 ? text.slice(cut, cuts[i + 1]) : [])));
  };
  const pragmas = parsed.comments.map((comment) => comment.value).filter((comment) => PRAGMA.test(comment));
  const onLoad = [
    loadsStrictly,
    usedImports,
    pragmas,
    [...survey.jsxKinds].sort(),
    [...survey.pinned].map(ownText),
  ];
  for (const part of survey.parts)
    part.digest = shortDigest(ownText(part) + (part.parent ? '' : JSON.stringify(onLoad)));
  return survey.parts;
}

class Survey {
  readonly top: Part;
  readonly parts: Part[];
  readonly children = new Map<Part, Part[]>();
  /** Bodies that count as part of the outline. */
  readonly pinned = new Set<Part>();
  /** The bodies that use each name as a value. */
  readonly users = new Map<string, Set<Part>>();
  readonly bindings = new Set<string>();
  /** The first JSX of each kind makes the compiler import a helper. */
  readonly jsxKinds = new Set<string>();
  hasBadRegex = false;

  constructor(length: number) {
    this.top = {
      id: '',
      name: '',
      start: 0,
      end: length,
      functionEnd: length,
      nested: [],
      digest: '',
      parent: undefined,
    };
    this.parts = [this.top];
  }

  visit(node: SyntaxNode, parent: SyntaxNode | undefined, part: Part, isBinding: boolean): void {
    if (node.declare === true) this.pinned.add(part);
    if (usesNoValue(node)) return;
    this.#note(node, parent, part, isBinding);
    for (const [key, value] of Object.entries(node)) {
      const isLabel =
        key === 'label' || key === 'exported' || ((key === 'property' || key === 'key') && !node.computed);
      if (typeof value !== 'object' || !value || isLabel || TYPE_KEYS.test(key)) continue;
      const isBody = key === 'body' && FUNCTIONS.has(node.type);
      const owner = isBody ? this.#addFunction(node, parent, part) : part;
      const binds = BINDING_KEYS.test(key) || (isBinding && !isBody && key !== 'right' && key !== 'key');
      for (const child of [value].flat() as (SyntaxNode | null)[])
        if (child?.type) this.visit(child, node, owner, binds);
    }
  }

  #note(node: SyntaxNode, parent: SyntaxNode | undefined, part: Part, isBinding: boolean): void {
    const isUsing = node.type === 'VariableDeclaration' && String(node.kind).endsWith('using');
    const isNewTarget = node.type === 'MetaProperty' && (node.meta as SyntaxNode).name === 'new';
    const isBareKey = node.type === 'JSXAttribute' && !node.value && (node.name as SyntaxNode).name === 'key';
    if (isUsing || isBareKey || (ACTS_ON_LOAD.has(node.type) && !isNewTarget)) this.pinned.add(part);
    const isMethod = node.type === 'Property' && (node.method === true || node.kind !== 'init');
    if (isMethod || FUNCTIONS.has(node.type) || node.type.startsWith('Class')) part.nested.push(node);
    if (/^JSX(Element|Fragment|SpreadAttribute)$/.test(node.type)) this.jsxKinds.add(node.type);
    if (node.type === 'Literal' && node.regex) this.hasBadRegex ||= !compiles(node.regex as Regex);
    if (typeof node.name !== 'string' || node.type === 'PrivateIdentifier') return;
    const isMarkup =
      parent?.type === 'JSXAttribute' || (parent?.type !== 'JSXMemberExpression' && /^[a-z]/.test(node.name));
    if (node.type === 'JSXIdentifier' && isMarkup) return;
    if (isBinding) this.bindings.add(node.name);
    else if (NAMES_THAT_ACT_ON_LOAD.has(node.name)) this.pinned.add(part);
    this.users.set(node.name, (this.users.get(node.name) ?? new Set<Part>()).add(part));
  }

  #addFunction(node: SyntaxNode, holder: SyntaxNode | undefined, parent: Part): Part {
    const body = node.body as SyntaxNode;
    const brace = body.type === 'BlockStatement' ? 1 : 0;
    const siblings = this.children.get(parent) ?? [];
    const named = [node.id, holder?.id, holder?.key].find(
      (name) => typeof (name as SyntaxNode | null)?.name === 'string',
    );
    const part: Part = {
      id: `${parent.id && `${parent.id}.`}${siblings.length}`,
      name: named ? String((named as SyntaxNode).name) : parent.name || '(anonymous)',
      start: body.start + brace,
      end: body.end - brace,
      functionEnd: node.end,
      nested: [],
      digest: '',
      parent,
    };
    this.children.set(parent, siblings);
    // Keys are not always visited in source order.
    siblings.splice(siblings.findLastIndex((sibling) => sibling.start < part.start) + 1, 0, part);
    this.parts.push(part);
    return part;
  }
}

/** Imports, re-exports and whatever is only a type. */
function usesNoValue(node: SyntaxNode): boolean {
  const namesModule = /^(Import|Export\w+)Declaration$/.test(node.type) && !!node.source;
  return (
    namesModule || node.exportKind === 'type' || node.declare === true || TYPE_DECLARATIONS.test(node.type)
  );
}

interface Regex {
  pattern: string;
  flags: string;
}

/** A bad regular expression is a syntax error of the whole module, wherever it stands. */
function compiles({ pattern, flags }: Regex): boolean {
  try {
    return new RegExp(pattern, flags) instanceof RegExp;
  } catch {
    return false;
  }
}
