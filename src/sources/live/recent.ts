/** Shares a request among those who ask while it runs and shortly after. A failure is not kept. */
export class Recent<T> {
  private readonly answers = new Map<string, Promise<T>>();

  constructor(private readonly keepMs: number) {}

  keys(): Iterable<string> {
    return this.answers.keys();
  }

  clear(): void {
    this.answers.clear();
  }

  get(key: string, ask: () => Promise<T>): Promise<T> {
    let answer = this.answers.get(key);
    if (!answer) {
      this.answers.set(key, (answer = ask()));
      const forget = (): boolean => this.answers.delete(key);
      answer.then(() => setTimeout(forget, this.keepMs).unref(), forget);
    }
    return answer;
  }
}
