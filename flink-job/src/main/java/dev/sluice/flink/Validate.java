package dev.sluice.flink;

import static java.util.Objects.requireNonNull;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.intake.Format;
import dev.sluice.intake.Validator;
import dev.sluice.message.Entry;
import dev.sluice.message.Origin;
import dev.sluice.schema.Rejected;
import dev.sluice.schema.Schemas;
import dev.sluice.wire.Codec;
import dev.sluice.wire.SchemaTopic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Keys a valid request by its pool and valid telemetry by its node, and sets the rest aside. */
final class Validate extends ProcessFunction<Envelope, Envelope> {
  static final OutputTag<Envelope> REJECTED =
      new OutputTag<>("rejected", TypeInformation.of(Envelope.class));
  private static final long serialVersionUID = 1L;

  private final Deployment deployment;
  private transient @Nullable SchemaTopic schemas;
  private transient Validator validator;
  private transient Format<Entry, ?> entries;
  private transient Codec<Rejected> rejections;
  private transient Counter invalid;
  private transient Map<TopicPartition, Origin> latest;
  private transient String heartbeats;
  private transient String usage;

  Validate(Deployment deployment) {
    this.deployment = deployment;
  }

  @Override
  public void open(OpenContext context) {
    Schemas.trust();
    schemas = new SchemaTopic(deployment);
    validator = new Validator(deployment, schemas);
    entries = Format.ofEntries(schemas);
    rejections = new Codec<>(Rejected.class, schemas);
    invalid = getRuntimeContext().getMetricGroup().addGroup("sluice").counter("invalidRecords");
    latest = new HashMap<>();
    heartbeats = deployment.topic(Topic.HEARTBEATS);
    usage = deployment.topic(Topic.GPU_USAGE);
  }

  @Override
  public void processElement(Envelope record, Context context, Collector<Envelope> out)
      throws Exception {
    if (record.value == null && record.topic.equals(heartbeats)) {
      return; // A probe, which has moved the watermark.
    }
    Origin origin = origin(record);
    Envelope valid;
    try {
      valid = check(origin, record.value);
    } catch (BadInputException e) {
      invalid.inc();
      byte[] value =
          rejections.encode(
              Validator.rejection(origin, requireNonNull(e.getMessage()), record.value));
      context.output(
          REJECTED,
          Envelope.of(deployment.topic(Topic.REJECTED), Envelope.ANY_PARTITION, record.key, value));
      return;
    }
    out.collect(valid.at(record.offset, record.timeMs));
  }

  @Override
  public void close() {
    if (schemas != null) {
      schemas.close();
    }
  }

  private Envelope check(Origin origin, byte @Nullable [] value) {
    String topic = origin.topic();
    if (topic.equals(heartbeats) || topic.equals(usage)) {
      String node =
          topic.equals(usage)
              ? validator.usage(value).getNode()
              : validator.heartbeat(value).node();
      return Envelope.of(topic, origin.partition(), node, value);
    }
    Validator.Request request = validator.request(origin, value);
    return Envelope.of(topic, origin.partition(), request.pool(), entries.encode(request.entry()));
  }

  /** Records do not carry their topic's id. Offsets that go back may mean that it has a new one. */
  private Origin origin(Envelope record) throws InterruptedException, ExecutionException {
    TopicPartition partition = new TopicPartition(record.topic, record.partition);
    Origin before = latest.get(partition);
    String id =
        before == null || record.offset <= before.offset()
            ? topicId(record.topic)
            : before.topicId();
    Origin origin = new Origin(record.topic, id, record.partition, record.offset);
    latest.put(partition, origin);
    return origin;
  }

  private String topicId(String topic) throws InterruptedException, ExecutionException {
    try (Admin admin = Admin.create(deployment.kafka())) {
      return requireNonNull(admin.describeTopics(List.of(topic)).allTopicNames().get().get(topic))
          .topicId()
          .toString();
    }
  }
}
