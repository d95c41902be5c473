import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { inRoot, readJson } from '../../scripts/lib/project.mjs';
import { outputOf, removeFolder, run, tempFolder } from '../lab/processes';

const NOT_SOURCE = ['.git', '.tools', '.vscode-test', 'node_modules', 'dist', 'out'];

describe('installing the command line outside the checkout', function () {
  this.timeout(400_000);
  const { name, version } = readJson(inRoot('package.json'));
  let dir, repository, env;

  const npm = (args, cwd) => outputOf('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], { cwd, env });

  async function assertWorks(bin) {
    const options = { cwd: dir, env };
    const { status, stdout, stderr } = await run(path.join(bin, 'gpu-doctor'), ['diagnose', '--demo', '-A'], options);
    assert.deepEqual({ status, stderr }, { status: 1, stderr: '' });
    assert.match(stdout, /\b(gpu|scheduling)\/[a-z-]+/);
    assert.equal((await outputOf(path.join(bin, 'kubectl-gpu_doctor'), ['--version'], options)).trim(), version);
  }

  // A repository of the files as they are now, so that uncommitted work is tested too.
  before(async () => {
    dir = tempFolder('install');
    // An outer npm or git passes on variables that point back into the checkout.
    const inherited = Object.entries(process.env).filter(([key]) => !/^(GIT_|npm_config_local_prefix$)/.test(key));
    env = { ...Object.fromEntries(inherited), KUBECONFIG: path.join(dir, 'no-kubeconfig') };
    repository = path.join(dir, 'repository');
    for (const entry of fs.readdirSync(inRoot()).filter((entry) => !NOT_SOURCE.includes(entry))) {
      fs.cpSync(inRoot(entry), path.join(repository, entry), { recursive: true });
    }
    const settings = ['user.name=Test', 'user.email=test@example.com', 'commit.gpgsign=false'];
    for (const args of [['init'], ['add', '.'], ['commit', '--no-verify', '--message=Snapshot']]) {
      await outputOf('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], { cwd: repository, env });
    }
  });
  after(() => removeFolder(dir));

  it('works from the npm tarball, which holds no sources', async () => {
    fs.symlinkSync(inRoot('node_modules'), path.join(repository, 'node_modules'), 'junction');
    await npm(['pack', '--pack-destination', dir], repository);
    const prefix = path.join(dir, 'global');
    await npm(['install', '--global', '--prefix', prefix, `./${name}-${version}.tgz`], dir);
    await assertWorks(path.join(prefix, 'bin'));
    const files = fs.readdirSync(path.join(prefix, 'lib/node_modules', name));
    assert.deepEqual(
      files.filter((file) => ['LICENSE', 'src', 'test'].includes(file)),
      ['LICENSE'],
    );
  });

  it('works from a git URL', async () => {
    const project = path.join(dir, 'project');
    fs.mkdirSync(project);
    fs.writeFileSync(path.join(project, 'package.json'), '{}');
    await npm(['install', `git+${pathToFileURL(repository)}`], project);
    await assertWorks(path.join(project, 'node_modules/.bin'));
  });
});
