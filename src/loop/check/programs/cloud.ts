import { shellLine } from '../../shell/words.ts';
import type { Invocation } from '../invocation.ts';
import { runsElsewhere } from './remote.ts';
import { does, harmless, ifDryRun, network, remoteWrite, subcommands, system, type Table } from './table.ts';

const READS =
  /^(?:get|list|ls|describe|show|logs?|tail|status|info|whoami|view|inspect|lookup|query|scan|search|head|wait|cat|du|read|filter|ps|history|preview|diff|lsl|lsd|check)(?:$|-)/;
const DESTROYS = /^(?:delete|destroy|terminate|remove|rm|rb|purge|drop|uninstall|deregister)(?:$|-)/;
const CHANGES =
  /^(?:create|update|set|put|add|deploy|apply|run|start|stop|restart|invoke|publish|up|push|scale|send|cp|mv|sync)(?:$|-)/;

const destroys = does('remote-write', 'deletes');

/** For tools whose subcommands end in a verb. The first verb counts, since a resource may have any name. */
function byVerb(run: Invocation): void {
  const { operands } = run.parse('--profile --region --project -a --app -g -n --name --output --query');
  const words = operands
    .flatMap((operand, at) => (at === 0 ? operand.split(':') : operand))
    .filter((word, at) => at > 0 || !/^(?:logs|run)$/.test(word) || operands.length === 1);
  const verb = words.find((word) => [READS, DESTROYS, CHANGES].some((verbs) => verbs.test(word))) ?? '';
  const isDownload =
    /^(?:cp|sync|copy)$/.test(verb) && /^[^:]*$/.test(operands.at(-1) ?? '') && !run.args.includes('--delete');
  if (/^(?:help|version)$/.test(words.at(-1) ?? '') && words.length <= 3 && !verb) return;
  if (verb === 'get-secret-value' || run.args.includes('--with-decryption')) run.does('secrets');
  if (/^(?:dev|build|synth)$/.test(words[0] ?? '')) run.runsProject();
  else if (DESTROYS.test(verb) || run.args.includes('--delete')) destroys(run);
  else (READS.test(verb) || isDownload ? network : remoteWrite)(run);
}

const unlessDryRun = ifDryRun(network, remoteWrite);

export const CLOUD: Table = {
  'kubectl oc': subcommands(
    {
      get(run) {
        network(run);
        if (run.args.some((arg) => /^secrets?(?:\/|$)/.test(arg)) && run.parse().has('-o --output'))
          run.does('secrets');
      },
      auth: subcommands({ reconcile: unlessDryRun }, { other: network }),
      'describe logs top explain version cluster-info api-resources api-versions diff wait events port-forward':
        network,
      config: subcommands({ 'view current-context get-contexts get-clusters': harmless }, { other: system }),
      rollout: subcommands({ 'status history': network }, { other: remoteWrite }),
      exec: (run) =>
        runsElsewhere(
          run,
          run.args.includes('--') ? shellLine(run.args.slice(run.args.indexOf('--') + 1)) : '$command',
        ),
      kustomize: harmless,
      delete: destroys,
    },
    { valued: '-n --namespace --context --kubeconfig --cluster', other: unlessDryRun },
  ),
  helm: subcommands(
    {
      'template lint version env create package': harmless,
      'list ls status get history show search repo pull dependency dep': network,
      'uninstall delete': destroys,
    },
    { valued: '-n --namespace --kube-context', other: unlessDryRun },
  ),
  'terraform tofu terragrunt': subcommands(
    {
      'fmt validate version graph show providers': harmless,
      'init plan get output': network,
      'state workspace': subcommands({ 'list show pull select': network }, { other: remoteWrite }),
      destroy: destroys,
    },
    { other: remoteWrite },
  ),
  'ansible ansible-playbook': (run) =>
    (run.parse().has('--check --syntax-check --list-hosts') ? network : remoteWrite)(run),
  'aws gcloud gsutil bq az doctl heroku fly flyctl vercel netlify firebase wrangler supabase railway pulumi cdk sam serverless sls eksctl rclone s3cmd vault argocd stripe':
    byVerb,
};
