apiVersion: v2
name: slided
description: A gRPC daemon that checks and solves sliding-tile puzzles
version: 0.3.0
appVersion: 0.3.0
# The image has no shell, so preStop uses the kubelet's own sleep action, which is on from 1.30.
kubeVersion: ">=1.30.0-0"
