import type { Learning } from '../local/learn.ts';
import { casesOf, loggedQuestions } from '../log/cases.ts';
import type { History } from '../log/entries.ts';
import type { LogFiles } from '../log/log-files.ts';
import { checked, type Question, questionKey } from '../question.ts';
import type { TierName } from '../tiers/tier.ts';
import { type Calibration, calibrateQuestion } from './calibrate.ts';
import { Fits } from './fits.ts';

/** A refit is due after this many lessons, or a tenth of those that the last one had. */
const MIN_NEW_LESSONS = 100;

export interface Fitting extends Pick<Learning, 'onProgress'> {
  /** Where to read the log, if not from its files. */
  history?: History | undefined;
}

interface Setting extends Omit<Learning, 'onProgress'> {
  log: LogFiles;
  top: TierName;
}

/** Knows the questions that have been asked, and refits them one at a time. */
export class Fitter {
  readonly fits: Fits;
  readonly #setting: Setting;
  readonly #keys = new WeakMap<Question, string>();
  readonly #questions = new Map<string, Question>();
  readonly #newLessons = new Map<string, number>();
  #last: Promise<unknown> = Promise.resolve();
  #queued = 0;

  constructor(setting: Setting) {
    this.#setting = setting;
    this.fits = new Fits(setting.folder);
  }

  /** Checks and logs a question, and gives its key. */
  define(question: Question): string {
    const key = this.#keys.get(question) ?? questionKey(checked(question));
    this.#keys.set(question, key);
    this.#questions.set(key, question);
    this.#setting.log.define(key, question);
    return key;
  }

  async question(key: string): Promise<Question | undefined> {
    const question = this.#questions.get(key) ?? (await loggedQuestions(this.#setting.log)).get(key);
    if (question) this.#questions.set(key, question);
    return question;
  }

  /** Counts a lesson, and gives its question if that makes a refit due. */
  dueAfterLesson(key: string): Question | undefined {
    const lessons = (this.#newLessons.get(key) ?? 0) + 1;
    this.#newLessons.set(key, lessons);
    const isDue = this.#queued === 0 && lessons >= Math.max(MIN_NEW_LESSONS, this.fits.of(key).learnt.examples / 10);
    return isDue ? this.#questions.get(key) : undefined;
  }

  calibrate(question: Question, { history = this.#setting.log, onProgress }: Fitting = {}): Promise<Calibration> {
    const key = questionKey(question);
    this.#queued++;
    const done = this.#last.then(async () => {
      this.#newLessons.delete(key);
      const cases = await casesOf(history, key);
      const earlier = () => this.fits.of(key).learnt;
      const { learnt, report } = await calibrateQuestion({
        ...this.#setting,
        key,
        question,
        cases,
        earlier,
        onProgress,
      });
      await this.fits.save(key, learnt);
      return report;
    });
    this.#last = done.catch(() => undefined).finally(() => this.#queued--);
    return done;
  }

  async calibrateAll(fitting: Fitting = {}): Promise<Calibration[]> {
    const questions = await loggedQuestions(fitting.history ?? this.#setting.log);
    return Promise.all([...questions.values()].map((question) => this.calibrate(question, fitting)));
  }
}
