#!/usr/bin/env bash
# Runs a command beside a Slurm of two nodes, whose files go in ./slurm. Start it as the first
# process of new network, UTS, mount and PID namespaces: the daemons end when it does.
set -euo pipefail
[ $$ = 1 ] || { echo "$0 must have namespaces of its own" >&2; exit 2; }

ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name on a host with only 127.0.0.1
hostname localhost
home=/run/takt-slurm # short enough for the sockets in it
mount -t tmpfs -o mode=755 tmpfs /run
mkdir -p slurm $home
mount --bind slurm $home
export SLURM_CONF=$home/slurm.conf

cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home
SlurmdSpoolDir=$home/%n
SlurmctldPidFile=$home/controller.pid
SlurmdPidFile=$home/%n.pid
SlurmctldLogFile=$home/controller.log
SlurmdLogFile=$home/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
NodeName=node1 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17001 CPUs=2
NodeName=node2 NodeHostname=localhost NodeAddr=127.0.0.1 Port=17002 CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
END
echo CgroupPlugin=cgroup/v1 >$home/cgroup.conf

(umask 077 && head -c 128 /dev/urandom >$home/munge.key)
munged --force --key-file=$home/munge.key --socket=$home/munge.socket \
    --pid-file=$home/munge.pid --log-file=$home/munge.log --seed-file=$home/munge.seed
slurmctld
for node in node1 node2; do
    mkdir -p $home/$node
    slurmd -N $node
done
until [ "$(sinfo --noheader --states=idle --format=%D)" = 2 ]; do
    [ $SECONDS -lt 60 ] || { tail $home/*.log >&2; exit 1; }
    sleep 0.1
done
"$@"
