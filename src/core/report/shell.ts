const PLAIN = /^[\w@%+=:,./-]+$/;

/** One word for a POSIX shell, whatever it holds. */
export function shellWord(word: string): string {
  return PLAIN.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** How one shell writes the few things that a fix's command needs. */
export interface Shell {
  word: (text: string) => string;
  /** Whether a word reaches a program unchanged. */
  carries: (word: string) => boolean;
  /** A command that reads JSON from its standard input. */
  feed: (json: string, command: string) => string;
  /** The flag that gives `kubectl` a patch, and what must run before it. */
  patch: (json: string) => { before: string[]; flag: string };
  /** Sets `$copy` to the name of a new file, ready for a program's output. */
  newCopy: (stem: string) => string[];
  /** One line that stops at the first failure. */
  chain: (commands: string[]) => string;
}

function unixShell(word: Shell['word'], newCopy: Shell['newCopy']): Shell {
  return {
    word,
    newCopy,
    carries: () => true,
    feed: (json, command) => `printf '%s' ${word(json)} | ${command}`,
    patch: (json) => ({ before: [], flag: `-p ${word(json)}` }),
    chain: (commands) => commands.join(' && '),
  };
}

export const POSIX = unixShell(shellWord, (stem) => [`copy=$(mktemp ${stem}.XXXXXX)`]);

/** Unlike a POSIX shell, fish reads a backslash within single quotes, and expands `%self`. */
export const FISH = unixShell(
  (word) => (PLAIN.test(word) && !word.startsWith('%') ? word : `'${word.replace(/['\\]/g, '\\$&')}'`),
  (stem) => [`set copy (mktemp ${stem}.XXXXXX)`],
);
