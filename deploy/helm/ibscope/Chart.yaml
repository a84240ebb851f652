apiVersion: v2
name: ibscope
description: Prometheus exporter for InfiniBand
type: application
version: 0.2.0
appVersion: 0.2.0
keywords: [infiniband, rdma, prometheus]
