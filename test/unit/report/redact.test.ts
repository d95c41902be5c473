import fc from 'fast-check';
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { diagnoseAll } from '../../../src/core/diagnosis/diagnose';
import { redact, redactReport } from '../../../src/core/report/redact';
import { demoSource } from '../../../src/sources/demo';
import { recordedSource } from '../../../src/sources/recorded';
import { PRIVATE } from '../snapshot/support';

/** `%` stands for the secret. */
const HIDING_PLACES = [
  ...['hf_%', 'sk-%', 'sk-proj-%', 'ghp_%', 'github_pat_%', 'AIza%', 'ya29.%', 'nvapi-%', 'wandb_v1_%'],
  ...['eyJhbGciOiJIUzI1.%.%', 'Authorization: Bearer %', 'authorization: Basic %', "{'Authorization': 'Token %'}"],
  ...['https://me:%@host/path', 'redis://:%@host', 'https://%@host/repo', 'https://host/a?x=1&X-Amz-Signature=%&y=2'],
  ...['AWS_SECRET_ACCESS_KEY=%', 'WANDB_API_KEY=%', 'db.password: %', 'failed: token: %', 'AccountKey=%;x=1'],
  ...['{"client_secret": "a %"}', '{\\"password\\":\\"%\\"}', "token='%'", '--api-key %', '["--hf-token", "%"]'],
  ...['{"name":"HF_TOKEN","value":"%"}', 'curl -u me:% host', 'Cookie: a=1; b=%'],
  ...['-----BEGIN RSA PRIVATE KEY-----\n%\nab==\n-----END RSA PRIVATE KEY-----', '-----BEGIN PRIVATE KEY-----\n%'],
];

describe('masking', () => {
  it('removes a secret from any hiding place, keeps every line, and changes nothing the second time', () => {
    const noise = fc.stringMatching(/^[a-z0-9 .,:=\n]{0,30}$/);
    const property = fc.property(
      fc.constantFrom(...HIDING_PLACES),
      fc.stringMatching(/^[A-Za-z0-9]{40,60}$/),
      noise,
      noise,
      (place, secret, before, after) => {
        const text = `${before} ${place.replaceAll('%', secret)} ${after}`;
        const masked = redact(text);
        assert.ok(!masked.includes(secret.slice(-12)), masked);
        assert.equal(masked.split('\n').length, text.split('\n').length);
        assert.equal(redact(masked), masked);
      },
    );
    fc.assert(property, { seed: 6, numRuns: 1500 });
  });

  it('removes short passwords, and keys that only their form or place gives away', () => {
    assert.equal(redact('password: hunter and PGPASSWORD=x'), 'password: [redacted] and PGPASSWORD=[redacted]');
    assert.equal(redact(`id AKIA${'A1'.repeat(8)}`), 'id [redacted]');
    assert.equal(redact(`wandb login ${'a1'.repeat(20)}`), 'wandb login [redacted]');
    assert.equal(redact(`${'aB3/'.repeat(16)}\n`), '[redacted]\n');
  });

  it('leaves what a diagnosis needs', () => {
    const lines = [
      'MountVolume.SetUp failed for volume "hf-token" : secret "hf-token" not found',
      "couldn't find key token in Secret ml/db-password: not found",
      'failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized',
      'GPU-5f2d8c1e-7a3b-4c9d-8e6f-0a1b2c3d4e5f max_tokens=512 tokenizer=bert token=None pod sk-learn-trainer-7d9f8c',
      `docker://registry:5000@sha256:${'a1'.repeat(32)}`,
      fs.readFileSync('test/unit/signatures/examples.txt', 'utf8'),
    ];
    for (const line of lines) assert.equal(redact(line), line);
  });

  it('cleans the evidence of a report, and leaves a report without secrets as it is', async () => {
    const reports = await diagnoseAll(recordedSource({ origin: { type: 'demo' }, complete: true, ...PRIVATE }));
    assert.match(JSON.stringify(reports), /s3cret/);
    assert.doesNotMatch(JSON.stringify(reports.map(redactReport)), /s3cret|hf_/);
    const demo = await diagnoseAll(demoSource());
    assert.deepEqual(demo.map(redactReport), demo);
  });
});
