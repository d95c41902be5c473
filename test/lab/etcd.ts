const folderOf = (kind: string) => (kind === 'Node' ? 'minions' : `${kind.toLowerCase()}s`);
/** etcd takes at most 128 operations in one transaction. */
const BATCH_SIZE = 100;

const base64 = (text: string) => Buffer.from(text).toString('base64');

function put(object) {
  const { namespace, name } = object.metadata;
  const key = ['/registry', folderOf(object.kind), namespace, name].filter(Boolean).join('/');
  return { requestPut: { key: base64(key), value: base64(JSON.stringify(object)) } };
}

/** Stores objects as JSON under the keys at which an API server looks for them. */
export async function writeToEtcd(etcd: string, objects: Iterable<object>) {
  const batch = [];
  async function flush() {
    const body = JSON.stringify({ success: batch.splice(0) });
    const response = await fetch(`${etcd}/v3/kv/txn`, { method: 'POST', body });
    const answer = await response.text();
    if (!response.ok) throw new Error(`etcd refused a write: ${answer}`);
  }
  for (const object of objects) if (batch.push(put(object)) === BATCH_SIZE) await flush();
  if (batch.length > 0) await flush();
}
