// The notices that go with each bundle: the licence of every package that esbuild took a file from.
import fs from 'node:fs';
import path from 'node:path';
import { inRoot, readJson } from './lib/project.mjs';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/** Packages whose published files already hold another package's code, which esbuild therefore never sees. */
const EMBEDDED = { 'node_modules/jsonpath-plus': ['jsep', '@jsep-plugin/assignment', '@jsep-plugin/regex'] };

/** For a package that declares the MIT licence and ships no file with it, the terms are those of our own. */
function mitTerms() {
  const own = fs.readFileSync(inRoot('LICENSE'), 'utf8');
  return own.slice(own.indexOf('Permission is hereby granted'));
}

function noticeOf(folder) {
  const { name, version, license, author } = readJson(inRoot(folder, 'package.json'));
  const files = fs.readdirSync(inRoot(folder)).filter((file) => NOTICE_FILE.test(file));
  const texts = files.sort().map((file) => fs.readFileSync(inRoot(folder, file), 'utf8'));
  const holder = author?.name ?? author;
  if (texts.length === 0) {
    if (license !== 'MIT' || !holder) throw new Error(`${name} is bundled, but it ships no licence text.`);
    const readme = inRoot(folder, 'README.md');
    const stated = fs.existsSync(readme) && /^Copyright .*/m.exec(fs.readFileSync(readme, 'utf8'))?.[0];
    texts.push(stated || `Copyright (c) ${holder}`, mitTerms());
  }
  const heading = `${name} ${version} (${license})${holder ? `, by ${holder}` : ''}`;
  return [`${'='.repeat(80)}\n${heading}`, ...texts.map((text) => text.trim())].join('\n\n');
}

/** The file of notices beside a bundle, as an output of its build. */
export function licencesFor(bundle, { inputs }) {
  const seen = Object.keys(inputs).flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []);
  const embedded = seen.flatMap((folder) => EMBEDDED[folder] ?? []).map((name) => `node_modules/${name}`);
  const notices = [...new Set([...seen, ...embedded])].sort().map(noticeOf);
  const lead = `${path.basename(bundle)} is built from parts of these packages, under these licences.`;
  return { path: inRoot(bundle.replace(/\.js$/, '.licences.txt')), contents: `${[lead, ...notices].join('\n\n')}\n` };
}
