import { KINDS } from '../cluster/kinds';
import { SIGNATURES } from '../signatures/table';

/**
 * The words of Kubernetes, of the GPU stack and of their messages. A name that is one of them stays, as replacing
 * it would also spoil the messages that checks read. Add the words that a new check matches.
 */
const WORDS = `
  abandoned aborted accelerator access add adding admission advertised affinity after agentpool ai aliyun all
  allocatable allocate allocation allowable allows alpha amazon amazonaws amd amd64 amdgpu an and annotations anti any
  apache api apiserver app application apps arch architecture are argoproj arm64 as ascend ask assert assertion
  assigned at attach attachvolume attributes auto autoscaler available aws azure back backoff balanced base batch be
  been being beta bin bind blocked board boolean borrow borrowing bottlerocket bound brand broken bug burn bus busy
  busybox but by cambricon can canceled cannot capacity cause cc cdi cel ceph certain chart check chief claim claimed
  claims class clients clocks closed cloud cloudnative cloudprovider cluster clusterqueue clusterqueues cntr code
  cohort com coming command compareto compile complete completed completion component compute config configmap
  conflict connection considered constraints container containerd containers contains context control controller copy
  cordon core coredns coreos cores cos coscheduling could count cpu crash crashloop create created creating cri crio
  critical cronjobs crun csi csidrivers csinodes ctr cu cublas cuda cudnn cufft current cusolver custom cut daemon
  daemonset daemonsets dcgm dcu dcunum deactivated deadline deallocate default delete deleted demand denied deploy
  deployment deployments dev devel device deviceclass deviceclasses devices did didn died directory disabled discovery
  disk diskpressure disrupt disrupted disruption dmesg dns docker doctor does doesn doesnotexist domain done down dp
  dra driver ds dumped each ebs ecc echo edge efa eks elsewhere emptydir enable enabled endswith enflame enforced
  enough entrypoint envvar ephemeral epoch equal equals err error etc etcd event evicted eviction exactcount exceed
  exceeded exceeds except exception exec exhausted exist existent existing exists exit exitcode exited exporter fabric
  fabricmanager fail failed fallen false family fatal fault faulty feature features field file filtered find first fit
  fits flatcar flavor for forbidden format found fraction free from full g4ad gang gangscheduling gate gaudi gb gce
  gcr gcu geforce generation gfd ghcr github gk3 gke go golang google gp2 gp3 gpu gpucores gpudirect gpumem gpus
  graphics grep group groups habana had hami hardware harmless has hash have hbm3 head health healthy helm helpful
  high hip home host hostdev hostname http https huawei hugepages hygon i915 id identity if ignore illegal image
  images imex immediate in inactive incompatible index info informational inforom init initcontainers initializing
  injected inodes inqueue installation installer installing instance instinct instruction insufficient intel internal
  into invalid io is isgreaterthan islessthan it its jaxjob job jobs jobset k3s k8s kai karpenter kata kernel key
  killed known kserve kube kubectl kubeflow kubelet kubeletplugin kubernetes kubevirt kueue kunlunxin label labell
  large last latest launch launched launcher leader lease least less level lib lib64 library limit limited limitrange
  limits linux list listening live liveness loaded loading local localhost localqueue localqueues log lookup loss lost
  low lowerascii machine main managed manager manifest manufacturer many mapvolume master match matches max maximum
  may medium mega mellanox mem memory memorypressure message metadata metal mhz micro microk8s mig migrated min
  minavailable minimum minmember mirror mismatch misplaced missing mixed mlnx mlu mnt mode module modules monitor more
  most mount mounts mps mthreads multi must name named namespace native nccl needed needs net network neuron never new
  next nfd nfs nics nim no node nodeaffinity nodeclaim nodeclaims nodegroup nodelost nodepool nodes noexecute
  nominated non none noproxy noschedule not notebook notin notready now nps number nv nvcr nvidia nvl nvlink nvml nvrm
  nvswitch object of off offering ok old on ondemand only oom open openai openshift operands operator opt or ordinal
  org os other out outof over overlimit overused packages paddlejob panic panicked parentuuid part partition pass
  passed path pause paused pci pcie peer pending per percentage permission persistenced persistent person pid pkg
  place plane plugin plugins pod podaffinity podgroups pods podset podsets pool ports possible power prebuilt
  predictor preempt preemptible preemption prefilter premium present pressure previously priority probe problem proc
  process product productname profile program provisioner proxy ps public pull pulled pulling pv pvc py python pytorch
  pytorchjob quadro quantity quarantine quay queue queued queues quota rancher ranger rank ratio ray raycluster rbd
  rdma reached readiness ready recent reclaim refused region register registered registry rejected release remap
  remove replaced replica replicas replicasets request requested requests required requirements reset resident
  resource resourceclaim resourceclaims resources resourceslices restart restartable result retire revision rhcos rhel
  rke2 roce rocm role rollout root rtx rules run runc running runtime runtimeclass runtimeclasses sample sandbox
  satisfy sbin scale scaleupfailed schedule scheduled scheduler scheduling scope scopes second seconds secret
  segmentation selected selector semver serial service serving sgpu sh shared sharing shm should shut shutdown sidecar
  sigs simultaneously single site size skew skip sku slicing small smi smlu so sock socket spec specify spot spread
  sram sriov ssd stack stalled standard start started starting startswith startup state statefulsets status std step
  stockout storage storageclass storageclasses strategy stream string stuck submitter success successful successfully
  such sudo sufficient svc sxm sxm4 sxm5 syntax sys system taint taints taken talos task taskrejected tasks tcp
  template tencent tensorflow terminating terms tesla test tested tfjob than that the their there these this thread
  threshold tier time timed timeout tmp to tolerate tolerations too toolkit topology torch total tpu traceback
  training trigger triggered true trying type types ubi ubuntu udp uid ultra unable unauthorized unavailable unbound
  uncovered undetermined unhealthy uninitialized unix unknown unmet unreachable unregistered unrequested unschedulable
  unseen unspecified unsupported untolerated unused up updater upgrade usage use used user usr uuid validation
  validator values var vcjobs vcpu vcuda vector vectoradd verification version vfio vgpu victims vllm vm void volcano
  volume volumes vram waiting warn warning was watch were what when where which while who why will windows with within
  worker workload workloads wrong www xe xgboostjob xid xpu yaml yes you your yunikorn zone zones
`;

/** The words above, and those of every kind and every log signature, in lower case. */
export function commonWords(): Set<string> {
  const kinds = Object.values(KINDS).flatMap(({ kind, plural, group }) => [kind, plural, group]);
  const signatures = SIGNATURES.flatMap(({ phrases, unless = [], details }) => [
    ...phrases,
    ...unless,
    details?.source.replace(/\\[a-z]|\(\?<\w+>/gi, ' ') ?? '',
  ]);
  return new Set(
    [WORDS, ...kinds, ...signatures]
      .join(' ')
      .toLowerCase()
      .match(/[a-z0-9]+/g),
  );
}
