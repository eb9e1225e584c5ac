# For every pod. Each has its own Secret mounted at /etc/sluice-kafka, which Kafka's clients read themselves.
bootstrap: kafka.kafka.svc:9093
pools: [default]
kafka:
  security.protocol: SASL_SSL
  sasl.mechanism: SCRAM-SHA-512
  config.providers: dir
  config.providers.dir.class: org.apache.kafka.common.config.provider.DirectoryConfigProvider
  sasl.jaas.config: ${dir:/etc/sluice-kafka:sasl.jaas.config}
  ssl.truststore.type: PEM
  ssl.truststore.certificates: ${dir:/etc/sluice-kafka:ca.crt}
