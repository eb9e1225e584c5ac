package dev.sluice.flink;

import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.engine.Engine;
import dev.sluice.intake.Validator;
import dev.sluice.options.ConfigOptions;
import dev.sluice.schema.Assignment;
import dev.sluice.schema.Control;
import dev.sluice.schema.Decision;
import dev.sluice.schema.GpuUsage;
import dev.sluice.schema.Heartbeat;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JournalEntry;
import dev.sluice.schema.LogChunk;
import dev.sluice.schema.Rejected;
import dev.sluice.schema.Schemas;
import dev.sluice.schema.Snapshot;
import dev.sluice.schema.Status;
import dev.sluice.schema.state.StoredJob;
import dev.sluice.schema.state.StoredNode;
import dev.sluice.schema.state.StoredPool;
import dev.sluice.schema.state.TrackedNode;
import java.util.List;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine;

/** The scheduler as a Flink job: {@code flink run sluice-job.jar --config sluice.yaml}. */
public final class SluiceJob {
  private static final TypeInformation<Envelope> ENVELOPE = TypeInformation.of(Envelope.class);

  // A request to Kafka costs far more than a record, so each stage waits as long as it can afford.
  private static final int HEARTBEAT_GATHER_MS = 25;
  private static final int USAGE_GATHER_MS = 250;

  private final StreamExecutionEnvironment env;
  private final Deployment deployment;

  private SluiceJob(StreamExecutionEnvironment env, Deployment deployment) {
    this.env = env;
    this.deployment = deployment;
  }

  public static void main(String[] args) throws Exception {
    Deployment deployment = CommandLine.populateCommand(new ConfigOptions(), args).deployment();
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    define(env, deployment, Engine.VERSION);
    env.execute("sluice");
  }

  /**
   * Adds the job to an environment. Only tests of upgrades pass another version than the engine's.
   */
  public static void define(StreamExecutionEnvironment env, Deployment deployment, String version) {
    Schemas.trust();
    env.configure(FlinkOptions.of(deployment, env.getConfiguration().toMap()));
    SluiceJob job = new SluiceJob(env, deployment);
    job.writeJournal(version);
    job.readJournal(version);
  }

  private void writeJournal(String version) {
    var requests =
        validate(
            read(
                "requests",
                KafkaSources.whole(deployment, "requests", Validator.requestTopics(deployment)),
                WatermarkStrategy.noWatermarks()),
            "requests");
    // One reader, since one without a partition would hold the watermark back for ever. Idleness
    // is no cure: it would also take a partition that has no leader for one with silent nodes.
    var heartbeats =
        validate(
            read(
                    "heartbeats",
                    KafkaSources.recent(deployment, Topic.HEARTBEATS, HEARTBEAT_GATHER_MS),
                    WatermarkStrategy.forMonotonousTimestamps())
                .setParallelism(1),
            "heartbeats");
    var usage =
        validate(
            read(
                "gpu-usage",
                KafkaSources.recent(deployment, Topic.GPU_USAGE, USAGE_GATHER_MS),
                WatermarkStrategy.noWatermarks()),
            "gpu-usage");
    DataStream<Envelope> timelessUsage =
        usage
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.forGenerator(context -> new NeverBehind()))
            .uid("gpu-usage-watermarks");

    DataStream<Envelope> reports =
        byKey(
            heartbeats.union(timelessUsage),
            StateLayout.TRACKER,
            new TrackerOperator(deployment, ColdStart::reports));
    write(
        byKey(
            requests.union(reports),
            StateLayout.SEQUENCER,
            new SequencerOperator(deployment, version)),
        "journal",
        JournalEntry.class,
        TrackedNode.class,
        // On the clients' behalf, so that they need no right to write to the schemas topic.
        JobEvent.class,
        Control.class,
        Heartbeat.class,
        GpuUsage.class,
        LogChunk.class);
    write(
        requests
            .getSideOutput(Validate.REJECTED)
            .union(
                heartbeats.getSideOutput(Validate.REJECTED),
                usage.getSideOutput(Validate.REJECTED)),
        "rejected",
        Rejected.class);
  }

  private void readJournal(String version) {
    var journal =
        read(
            "journal",
            KafkaSources.whole(deployment, "journal", List.of(deployment.topic(Topic.JOURNAL))),
            WatermarkStrategy.noWatermarks());
    write(
        byKey(
            journal,
            StateLayout.SCHEDULER,
            new SchedulerOperator(deployment, version, DecisionWatch::new)),
        "outputs",
        Decision.class,
        Assignment.class,
        Status.class,
        Rejected.class,
        StoredPool.class,
        StoredNode.class,
        StoredJob.class,
        JournalEntry.class,
        Snapshot.class);
  }

  private SingleOutputStreamOperator<Envelope> read(
      String name, Source<Envelope, ?, ?> source, WatermarkStrategy<Envelope> watermarks) {
    return env.fromSource(source, watermarks, name, ENVELOPE).uid("read-" + name);
  }

  /** At its source's parallelism, so that it is chained and each partition keeps its order. */
  private SingleOutputStreamOperator<Envelope> validate(DataStream<Envelope> records, String name) {
    return records
        .process(new Validate(deployment), ENVELOPE)
        .name("validate-" + name)
        .uid("validate-" + name)
        .setParallelism(records.getParallelism());
  }

  private static DataStream<Envelope> byKey(
      DataStream<Envelope> records, String uid, WriteBehindOperator operator) {
    return records
        .keyBy(record -> record.key, Types.STRING)
        .transform(uid, ENVELOPE, operator)
        .uid(uid);
  }

  private void write(DataStream<Envelope> records, String name, Class<?>... schemas) {
    records.sinkTo(KafkaSinks.sink(deployment, schemas)).name("write-" + name).uid("write-" + name);
  }

  /** Leaves time to the heartbeats: nodes need not send readings at all. */
  private static final class NeverBehind implements WatermarkGenerator<Envelope> {
    @Override
    public void onEvent(Envelope record, long timeMs, WatermarkOutput output) {}

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(Watermark.MAX_WATERMARK);
    }
  }
}
