#!/bin/sh
# Prints a kubeconfig for the ServiceAccount capi-pivot of the cluster that kubectl points at.
# Usage: rbac/kubeconfig.sh [LIFETIME]     The token lasts 24h unless told otherwise.
# Set SERVER if the engine's pods reach the cluster at another address than kubectl does.
set -eu

cluster() { kubectl config view --minify --flatten --raw --output "jsonpath={.clusters[0].cluster.$1}"; }

server=${SERVER:-$(cluster server)}
authority=$(cluster certificate-authority-data)
token=$(kubectl --namespace capi-pivot create token capi-pivot --duration "${1:-24h}")

cat <<END
apiVersion: v1
kind: Config
current-context: capi-pivot
contexts: [{name: capi-pivot, context: {cluster: capi-pivot, user: capi-pivot}}]
clusters: [{name: capi-pivot, cluster: {server: "$server", certificate-authority-data: "$authority"}}]
users: [{name: capi-pivot, user: {token: "$token"}}]
END
