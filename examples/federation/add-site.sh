#!/bin/sh
# Makes a namespace a direct site of the hub that kubectl points at.
#
#     add-site.sh NAME POINTS.csv [KUBECONFIG]
#
# The namespace NAME is made in the cluster of KUBECONFIG, or else in the hub itself.
set -eu
name=$1 points=$2 cluster=${3:-}
there() { kubectl --kubeconfig="$cluster" --namespace="$name" "$@"; }

there create namespace "$name"
there create configmap points --from-file=points.csv="$points"
there create serviceaccount hub
there create role hub --verb=get,list,watch,create,patch,delete \
  --resource=deployments,jobs,configmaps,secrets
there create role hub-pods --verb=get,list,watch --resource=pods
for role in hub hub-pods; do
  there create rolebinding $role --role=$role --serviceaccount="$name:hub"
done

server=$(there config view --minify --flatten -o 'jsonpath={.clusters[0].cluster}')
token=$(there create token hub --duration=720h)
kubectl create secret generic "$name" --from-file=kubeconfig=/dev/stdin <<END
clusters: [{name: site, cluster: $server}]
users: [{name: hub, user: {token: $token}}]
contexts: [{name: site, context: {cluster: site, user: hub, namespace: $name}}]
current-context: site
END
kubectl annotate secret "$name" claim.farshore/points=/data/points.csv
kubectl label secret "$name" farshore/site=
