import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { Channel, packError, unpackError } from '../../model/threads/channel.js';
import { threadArguments } from '../../model/threads/spawn.js';
import type { Location } from '../../storage/storage.js';
import type { Crew } from './batches.js';

export interface CrewThreadData {
  job: 'export' | 'dump';
  location: Location;
  /** In shared memory, since a busy thread reads no messages. Its one element turns 1 at Ctrl-C. */
  stopped?: Int32Array;
}

interface Member<Work extends object> {
  thread: Worker;
  channel: Channel<Work>;
  calls: number;
}

/** A job of a few batches is over before a thread has loaded its code. */
const CALLS_WITHOUT_THREADS = 2;
/** Under an old-space limit of 2 GB, V8 collects when the heap has doubled and not when it has grown fourfold. */
const LOADS = {
  // Past four, the thread that selects rows and writes them sets the pace. Little outlives one record.
  light: { mostThreads: 4, limits: { maxYoungGenerationSizeMb: 8, maxOldGenerationSizeMb: 1024 } },
  // A DOM should die young, which takes room.
  heavy: { mostThreads: 16, limits: { maxYoungGenerationSizeMb: 48, maxOldGenerationSizeMb: 2000 } },
};

export interface CrewOptions {
  load: keyof typeof LOADS;
  /** Follows the cores by default. */
  threads: number | undefined;
}

/** Starts threads as the work calls for them. With one thread, `local` does it all. */
export class ThreadCrew<Work extends object> implements Crew<Work> {
  readonly width: number;
  private readonly members: Member<Work>[] = [];
  private readonly size: number;
  private calls = 0;

  constructor(
    private readonly local: Work,
    private readonly data: CrewThreadData,
    private readonly options: CrewOptions,
  ) {
    this.size = options.threads ?? Math.min(availableParallelism(), LOADS[options.load].mostThreads);
    this.width = this.size > 1 ? 3 * this.size : 1;
  }

  async call<Value>(task: (work: Work) => Promise<Value>): Promise<Value> {
    if (this.size <= 1 || ++this.calls <= CALLS_WITHOUT_THREADS) return task(this.local);
    const member = this.leastBusy();
    member.calls++;
    return task(member.channel.remote).finally(() => member.calls--);
  }

  async close(): Promise<void> {
    await Promise.all(this.members.map(({ thread }) => thread.terminate()));
  }

  private leastBusy(): Member<Work> {
    const [member] = this.members.sort((a, b) => a.calls - b.calls);
    return member && (member.calls === 0 || this.members.length >= this.size) ? member : this.start();
  }

  private start(): Member<Work> {
    const thread = new Worker(new URL('./export-thread.js', import.meta.url), {
      workerData: this.data,
      execArgv: threadArguments(),
      resourceLimits: LOADS[this.options.load].limits,
    });
    const channel = new Channel<Work>(thread, {});
    thread.once('error', (error) => channel.close(unpackError(packError(error))));
    thread.once('exit', () => channel.close(new Error(`a thread of the ${this.data.job} has ended`)));
    const member = { thread, channel, calls: 0 };
    this.members.push(member);
    return member;
  }
}
