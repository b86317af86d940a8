/** A scenario run inside a conversation: which conversation owns it, and which test awaits a reply. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SpxError } from '../../project/errors';
import { unlessMissing, writeAtomic } from '../../project/files';
import type { Project } from '../../project/project';
import { abortScenarios, requeueScenario, resumeScenarios } from '../../scenarios/control';
import { initScenarios, resetScenarios } from '../../scenarios/init';
import type { ToolCall } from '../../scenarios/judge/tools';
import { type Progress, progressOf, type TestResult } from '../../scenarios/progress';
import { isInProgress, type RunState } from '../../scenarios/state/model';
import { inspectState } from '../../scenarios/state/read';
import { PRIVATE } from '../../scenarios/state/path';
import { type Handout, nextScenario, skipScenario, validateScenario } from '../../scenarios/step';
import { conversationFile } from '../calls';
import { readOwn, type Site } from '../watch';
import type { Channel, Conversation } from './conversation';
import { readRunRequest, readRunWord, type RunRequest, type RunWord } from './run-prompt';

interface Ownership {
  conversation: string;
  /** Of the run, so that one started since from the command line is nobody's. */
  startedAt: string;
  auto: boolean;
  /** The test that the agent's next reply answers. */
  awaiting?: string | undefined;
  /** The next test goes out when the agent stops, since a prompt could not carry it. */
  deferred?: boolean | undefined;
  /** Tests fed in a row without a tool call. */
  streak: number;
  /** The awaited test went out beyond the host's known limit. It stays pending, and only a reply shows that it arrived. */
  isUnconfirmed?: boolean | undefined;
  /** The test that is out was fed once before, and never reached the model. */
  wasLost?: boolean | undefined;
}

export type RunTurn =
  | {
      kind: 'step';
      progress: Progress;
      results: TestResult[];
      notes: string[];
      test?: Handout | undefined;
      needsTool?: boolean;
      mayNotArrive?: boolean;
    }
  | { kind: 'offer' | 'aborted' | 'cleared'; progress: Progress }
  | { kind: 'stalled'; progress: Progress; results: TestResult[] }
  | { kind: 'show'; what: 'status' | 'vars' | 'report' }
  | { kind: 'restate'; id: string }
  | { kind: 'refused'; error: SpxError };

export class Run {
  readonly #site: Site;
  readonly #project: Project;
  readonly #conversation: Conversation;
  readonly #channel: Channel;

  constructor(site: Site, project: Project, conversation: Conversation, channel: Channel) {
    this.#site = site;
    this.#project = project;
    this.#conversation = conversation;
    this.#channel = channel;
  }

  /** `undefined` for a prompt that is meant for the model. */
  async onPrompt(prompt: string, cwd: string): Promise<RunTurn | undefined> {
    const { offer } = this.#conversation;
    const request = readRunRequest(prompt);
    const word = readRunWord(prompt);
    this.#conversation.offer = undefined;
    if (request) return this.#start(request, cwd);
    if (offer && (word === 'resume' || word === 'reset')) return this.#start({ ...offer, [word]: true }, cwd);

    const [state, owner] = [this.#state(), this.#owner()];
    // A run that was started from the command line goes to the first conversation that asks for its next test.
    if (!owner && isInProgress(state) && (word === 'next' || word === 'resume'))
      return this.#start({ resume: true }, cwd);
    if (owner?.conversation !== this.#conversation.id) return undefined;
    if (word && isInProgress(state)) return this.#obey(word, owner);
    if (word === 'status' || word === 'vars' || word === 'report' || word === 'reset')
      return this.#obey(word, owner);
    // The reply to this prompt will be no answer to the test.
    if (isInProgress(state)) this.#takeBack(owner);
    else rmSync(this.#ownerFile(), { force: true });
    return undefined;
  }

  /** Judges the agent's reply, if it is to a test. `undefined` if this turn was none of the run's. */
  async onStop(reply: string | undefined): Promise<RunTurn | undefined> {
    const owner = this.#owner();
    if (owner?.conversation !== this.#conversation.id || !(owner.awaiting || owner.deferred))
      return undefined;
    const toolCalls = this.#takeToolCalls();
    const { awaiting: id, auto, deferred } = owner;
    const streak = toolCalls.length > 0 ? 0 : owner.streak;
    const idle = { ...owner, awaiting: undefined, deferred: undefined, streak };
    this.#own(idle);

    const before = progressOf(this.#state());
    if (before.mode !== 'running') return { kind: 'step', progress: before, results: [], notes: [] };
    // The agent may have settled the test itself, from the command line.
    const isDue = id !== undefined && before.current?.id === id;
    const judged =
      isDue && reply !== undefined
        ? await validateScenario(this.#project, { response: reply, toolCalls, id })
        : undefined;
    const [progress, results] = [judged ?? before, judged?.results ?? []];
    const wasLost = isDue && !judged;
    if (wasLost) requeueScenario(this.#project);
    if (!(auto || deferred) || progress.mode !== 'running')
      return { kind: 'step', progress, results, notes: [] };
    if (wasLost && owner.wasLost) return { kind: 'stalled', progress, results };
    const { continuations } = this.#channel;
    const isUnconfirmed = streak >= continuations;
    const step = await this.#handOut({ ...idle, streak: streak + 1, wasLost }, results, [], isUnconfirmed);
    return { ...step, needsTool: streak + 1 >= continuations, mayNotArrive: isUnconfirmed };
  }

  /** The host has begun a turn of its own, so a test that it never delivered is not what the agent will answer. */
  onWake(): void {
    const owner = this.#owner();
    if (owner?.conversation === this.#conversation.id && owner.isUnconfirmed) this.#takeBack(owner);
  }

  /** Keeps the test that was just handed out for the end of this turn. */
  defer(): void {
    const owner = this.#owner();
    if (owner) this.#own({ ...this.#takeBack(owner), deferred: true });
  }

  async #start(request: RunRequest, cwd: string): Promise<RunTurn> {
    const isResumed = request.resume && isInProgress(this.#state());
    const started = isResumed
      ? await resumeScenarios(this.#project)
      : await initScenarios(this.#project, { ...request, cwd });
    if (!started.ok) {
      this.#conversation.offer = request;
      return { kind: 'offer', progress: started };
    }
    const auto = request.auto === true || (isResumed === true && this.#owner()?.auto === true);
    const owner = {
      conversation: this.#conversation.id,
      startedAt: this.#state()?.started_at ?? '',
      auto,
      streak: 0,
    };
    return this.#handOut(owner, [], started.notes);
  }

  async #obey(word: RunWord, owner: Ownership): Promise<RunTurn> {
    const project = this.#project;
    const fresh = { ...owner, streak: 0 };
    switch (word) {
      case 'next':
        return this.#handOut(fresh, [], []);
      case 'resume':
        return this.#handOut(fresh, [], (await resumeScenarios(project)).notes);
      case 'skip': {
        const skipped = await skipScenario(project);
        if (owner.auto && skipped.mode === 'running') return this.#handOut(fresh, skipped.results, []);
        this.#takeBack(owner);
        return { kind: 'step', progress: skipped, results: skipped.results, notes: [] };
      }
      // A reply is judged when the agent stops, so a test that still awaits one was interrupted.
      case 'validate':
        return owner.awaiting === undefined
          ? { kind: 'show', what: 'status' }
          : { kind: 'restate', id: owner.awaiting };
      case 'abort':
        this.#takeBack(owner);
        return { kind: 'aborted', progress: abortScenarios(project) };
      case 'reset':
        this.#takeBack(owner);
        return { kind: 'cleared', progress: resetScenarios(project) };
      default:
        return { kind: 'show', what: word };
    }
  }

  async #handOut(
    owner: Ownership,
    earlier: TestResult[],
    notes: string[],
    isUnconfirmed: boolean = false,
  ): Promise<RunTurn & { kind: 'step' }> {
    this.#own({ ...owner, awaiting: undefined, deferred: undefined });
    const step = await nextScenario(this.#project, { untilAction: true });
    if (step.test) {
      this.#own({ ...owner, awaiting: step.test.id, deferred: undefined, isUnconfirmed });
      if (isUnconfirmed) requeueScenario(this.#project);
      writeFileSync(this.#toolLog(), '', { mode: PRIVATE });
    }
    return { kind: 'step', progress: step, results: [...earlier, ...step.results], notes, test: step.test };
  }

  #takeBack(owner: Ownership): Ownership {
    if (progressOf(this.#state()).current?.status === 'running') requeueScenario(this.#project);
    this.#takeToolCalls();
    return this.#own({ ...owner, awaiting: undefined, deferred: undefined });
  }

  #takeToolCalls(): ToolCall[] {
    const lines = unlessMissing(() => readFileSync(this.#toolLog(), 'utf8'))?.match(/[^\n]+/g) ?? [];
    rmSync(this.#toolLog(), { force: true });
    return lines.map((line) => JSON.parse(line) as ToolCall);
  }

  #state(): RunState | undefined {
    const stored = inspectState(this.#project.root);
    return stored.kind === 'run' ? stored.state : undefined;
  }

  #owner(): Ownership | undefined {
    const owner = readOwn<Ownership>(this.#ownerFile(), 'startedAt');
    return owner && owner.startedAt === this.#state()?.started_at ? owner : undefined;
  }

  #own(owner: Ownership): Ownership {
    writeAtomic(this.#ownerFile(), JSON.stringify(owner));
    return owner;
  }

  #ownerFile(): string {
    return join(this.#site.folder, 'run.json');
  }

  #toolLog(): string {
    return conversationFile(this.#site, this.#conversation.id, 'tools');
  }
}
