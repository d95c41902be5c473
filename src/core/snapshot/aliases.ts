import { commonWords } from './vocabulary';

const WORD = /[A-Za-z0-9]+/g;
const ADDRESSES = {
  uuid: /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/,
  ip: /(?<![\w.])(?!127\.|0\.0\.0\.0)\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)/,
  dashed: /(?<![a-z\d])\d{1,3}(?:-\d{1,3}){3}(?![a-z\d])/,
  mac: /(?<![\w:])[0-9a-f]{2}(?::[0-9a-f]{2}){5}(?![\w:])/,
  ip6: /(?<![\w:])(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|[0-9a-f]{4}(?::[0-9a-f]{1,4}){0,6}::[0-9a-f:]{0,30})(?![\w:])/,
};
const ADDRESS_OR_WORD = new RegExp([...Object.values(ADDRESSES), WORD].map(({ source }) => source).join('|'), 'gi');

const isAddress = (match: string): boolean => /[-.:]/.test(match);

/** Short numbers, single letters, versions, sizes and models of GPU say nothing about their owner. */
const TELLS_NOTHING =
  /^(?:\d{1,5}|[a-z]|v\d+(?:(?:alpha|beta)\d+)?|\d+(?:[kmgt][ib]?|x|c)|(?:[abhklptv]|g[bh]|mi|rtx|cu|sm|py)\d{1,4}[a-z]?)$/;

/** No vowels, so that an alias never spells a word that a check looks for. */
const LETTERS = 'bcdfhjknqrsvwz';
const LENGTH = 6;
/** Shares no factor with the number of aliases, so that each comes once and neighbours look unlike. */
const STRIDE = 4_653_497;

function spell(serial: number): string {
  const digits = ((serial * STRIDE) % LETTERS.length ** LENGTH).toString(LETTERS.length).padStart(LENGTH, '0');
  return digits.replace(/./g, (digit) => LETTERS.charAt(parseInt(digit, LETTERS.length)));
}

function addressAlias(form: string, serial: number): string {
  const bytes = [serial >> 16, (serial >> 8) & 255, serial & 255];
  const hex = bytes.map((byte) => byte.toString(16).padStart(2, '0'));
  if (form === 'uuid') return `00000000-0000-4000-8000-${serial.toString(16).padStart(12, '0')}`;
  if (form === 'mac') return ['02:00:00', ...hex].join(':');
  if (form === 'ip6') return `2001:db8::${hex[0] ?? ''}:${hex.slice(1).join('')}`;
  return [240, ...bytes].join(form === 'ip' ? '.' : '-');
}

/**
 * Replaces names word by word, so that what is equal stays equal and a prefix stays a prefix. An alias comes from a
 * counter, not from its word, and so cannot be turned back.
 */
export class Aliases {
  private readonly common = commonWords();
  private readonly secret = new Set<string>();
  private readonly words = new Map<string, string>();
  private readonly addresses = new Map<string, number>();

  /** Marks the words of a name as ones to replace. */
  hide(name: string): void {
    for (const word of name.toLowerCase().match(ADDRESS_OR_WORD) ?? []) {
      if (!isAddress(word) && !TELLS_NOTHING.test(word)) this.secret.add(word);
    }
  }

  /** Marks words as public, wherever else they occur. */
  spare(text: string): void {
    for (const word of text.toLowerCase().match(WORD) ?? []) this.common.add(word);
  }

  replace(text: string): string {
    return text.replace(ADDRESS_OR_WORD, (match) => {
      if (!isAddress(match)) return this.word(match);
      const [form = ''] = Object.entries(ADDRESSES).find(([, pattern]) => pattern.test(match.toLowerCase())) ?? [];
      const key = match.toLowerCase().replaceAll('-', '.');
      if (!this.addresses.has(key)) this.addresses.set(key, this.addresses.size + 1);
      return addressAlias(form, this.addresses.get(key) ?? 0);
    });
  }

  private word(word: string): string {
    const lower = word.toLowerCase();
    if (!this.secret.has(lower) || this.common.has(lower) || this.common.has(lower.replace(/(?<=\D)\d{1,2}$/, ''))) {
      return word;
    }
    // Labels that differ only in case must go on differing.
    if (word === lower) return this.alias(lower);
    if (word === word.toUpperCase()) return this.alias(lower).toUpperCase();
    return this.alias(word.slice(1) === lower.slice(1) ? lower : word).replace(/^./, (first) => first.toUpperCase());
  }

  private alias(word: string): string {
    let alias = this.words.get(word);
    if (alias === undefined) {
      const serial = this.words.size + 1;
      alias = /^\d+$/.test(word) ? String(900_000_000 + serial) : spell(serial) + (/gpu|nvidia/i.exec(word)?.[0] ?? '');
      this.words.set(word, alias);
    }
    return alias;
  }
}
