import { isHidden } from '../../shell/words.ts';
import type { Invocation, Rule } from '../invocation.ts';
import { isDisk } from '../places.ts';
import { harmless, ifFlag, subcommands, system, type Table } from './table.ts';

/** Shows the state when given no more than `most` operands, and changes it otherwise. */
const setsWithOperands =
  (most: number, valued = ''): Rule =>
  (run) =>
    run.parse(valued).operands.length > most && system(run);

const setsWith =
  (words: RegExp): Rule =>
  (run) =>
    run.args.some((arg) => words.test(arg)) && system(run);

function format(run: Invocation): void {
  run.does('deletes');
  run.note('system', run.args.some(isDisk) ? { weight: 'ruinous', why: 'erases a disk' } : {});
}

function kill(run: Invocation): void {
  if (/^-[0lL]$/.test(run.args[0] ?? '')) return;
  const targets = run.args.filter((arg, at) => at > 0 || !arg.startsWith('-'));
  const isOwnJob = (target: string): boolean => /^%[\d+%]+$/.test(target) && !isHidden(run.scope.get('!'));
  if (run.name === 'kill' && targets.length > 0 && targets.every(isOwnJob)) return;
  const isEverything = run.args.length > 1 && run.args.at(-1) === '-1';
  run.note('system', isEverything ? { weight: 'ruinous', why: 'ends every process' } : { why: 'ends processes' });
}

export const MACHINE: Table = {
  'kill pkill killall': kill,
  'mkfs mke2fs mkswap wipefs blkdiscard': format,
  'fdisk sfdisk parted gdisk': ifFlag('-l --list', harmless, system),
  'systemctl launchctl diskutil defaults timedatectl hostnamectl ufw nft pm2 supervisorctl': subcommands(
    {
      'status show cat list list-units list-unit-files list-timers is-active is-enabled is-failed print info read logs':
        harmless,
    },
    { other: system },
  ),
  service: (run) => run.args.some((arg) => /^(?:status|--status-all)$/.test(arg)) || system(run),
  crontab: ifFlag('-l', harmless, system),
  'iptables ip6tables': ifFlag('-L -S --list', harmless, system),
  fuser: ifFlag('-k --kill', system),
  date: (run) => run.parse('-d -r -f -I').has('-s --set') && system(run),
  'mount hostname': setsWithOperands(0, '-t'),
  ifconfig: setsWithOperands(1),
  'ip route': setsWith(/^(?:add|del|delete|set|flush|change|replace|exec)$/),
  sysctl: setsWith(/=|^-[wp]$|^--system$/),
  'journalctl dmesg': setsWith(/^--(?:vacuum|rotate|clear)|^-[cC]$/),
  [`chown chgrp chattr setfacl setcap chroot shutdown reboot halt poweroff init umount swapon swapoff losetup fsck modprobe insmod
    rmmod useradd userdel usermod adduser deluser groupadd groupdel groupmod gpasswd passwd chpasswd chsh visudo at renice
    update-alternatives update-rc.d ldconfig setenforce firewall-cmd add-apt-repository apt-key ssh-add`]: system,
  [`ps pgrep pidof pstree top htop free uptime uname arch nproc whoami id groups who w users last logname finger printenv locale
    getent getconf lsof lsblk lscpu lsmod lspci lsusb lsb_release sw_vers blkid findmnt mountpoint netstat ss vmstat iostat
    nvidia-smi ldd`]: harmless,
};
