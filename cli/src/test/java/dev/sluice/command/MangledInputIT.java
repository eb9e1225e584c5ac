package dev.sluice.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cluster.Epoch;
import dev.sluice.cluster.Heartbeat;
import dev.sluice.cluster.WorkerReport;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.engine.Engine;
import dev.sluice.intake.NodeTracker;
import dev.sluice.intake.Validator;
import dev.sluice.message.Entry;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Order;
import dev.sluice.message.Origin;
import dev.sluice.schema.GpuUsage;
import dev.sluice.schema.Reading;
import dev.sluice.sim.RandomPool;
import dev.sluice.sim.Simulation;
import dev.sluice.wire.Codec;
import dev.sluice.wire.Wire;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * Every decoder and file reader on damaged input, in a JVM with a small heap. A refusal is fine; a
 * crash is not.
 */
class MangledInputIT {
  private static final int FILE_TRIES = 120;
  private static final int RECORD_TRIES = 20_000;
  private static final String JOBS =
      "id,submit,duration,gpus,min,max,team,curve,time_limit\na,2024-01-31 10:00,1:00:00,2,1,4,t,net,2h\nb,2024-01-31 10:05,90,0.5,,,u,,\n";
  private static final String SIMULATE =
      "simulate --policy fifo --jobs @/jobs --nodes @/nodes --speedup @/curves --config @/config";
  private static final Map<String, String> FILES =
      new TreeMap<>(
          Map.of(
              "jobs", JOBS,
              "nodes", "name,gpus,model,cpus,labels,speed\nn,4,A100,8,zone=a,1.5\n",
              "curves", "model,gpus,iterations_per_second\nnet,1,10\nnet,4,31.5\n",
              "config",
                  "min-run-time: 5m\nteams:\n  t: {guarantee: 2, limit: 4}\ntiresias:\n  thresholds: [60, 600]\n",
              "sacct",
                  "JobIDRaw|Account|Submit|Start|ElapsedRaw|NNodes|AllocTRES\n7|t|2024-01-31T10:00:00|2024-01-31T10:01:00|60|2|cpu=8,gres/gpu:a100=4,mem=64G,node=2\n",
              "pods",
                  "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\np,1000,64,1,600,A100\nq,1000,64,2,1000,\n",
              "flow", "p min 3 2\nn 1 4\nn 3 -4\na 1 2 0 5 2\na 2 3 0 4 1\n"));
  private static final Map<String, String> COMMANDS =
      new TreeMap<>(
          Map.of(
              "jobs",
              SIMULATE,
              "nodes",
              SIMULATE,
              "curves",
              SIMULATE,
              "config",
              SIMULATE,
              "sacct",
              "simulate --jobs @/sacct --cluster 2x4",
              "pods",
              "pack --pods @/pods --nodes @/nodes --as-listed --placement fgd-plus",
              "flow",
              "flow solve @/flow",
              "history",
              "audit @/history"));

  @Test
  void nothingCrashes(@TempDir Path dir) throws Exception {
    Process small =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                MangledInputIT.class.getName(),
                dir.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(small.getInputStream().readAllBytes(), UTF_8)).isBlank();
    assertThat(small.waitFor()).isZero();
  }

  /** Prints only what goes wrong. */
  public static void main(String[] directory) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    Path dir = Path.of(directory[0]);
    for (Map.Entry<String, String> file : FILES.entrySet()) {
      Files.writeString(dir.resolve(file.getKey()), file.getValue());
    }
    assertThat(run(SIMULATE + " --history @/history", dir)).isZero();
    for (Map.Entry<String, String> command : COMMANDS.entrySet()) {
      Path file = dir.resolve(command.getKey());
      byte[] valid = Files.readAllBytes(file);
      assertThat(run(command.getValue(), dir)).as(command.getKey()).isZero();
      int refused = 0;
      for (int i = 0; i < FILE_TRIES; i++) {
        Files.write(file, mangle(valid, random));
        refused += run(command.getValue(), dir) == 0 ? 0 : 1;
      }
      assertThat(refused).as(command.getKey()).isPositive();
      Files.write(file, valid);
    }
    mangleRecords(random);
  }

  /**
   * What the validator lets through goes on through the tracker to the engine, which must take it.
   */
  private static void mangleRecords(SplittableRandom random) {
    Validator validator = new Validator(new Deployment(Map.of()), Codec.WriterSchemas.NONE);
    RandomPool draws = new RandomPool(random);
    Engine engine = new Engine(Simulation.POOL, Engine.Listener.NONE);
    Consumer<Entry> journal =
        entry -> engine.step(engine.offset() + 1, 100 * engine.offset(), entry);
    NodeTracker tracker =
        new NodeTracker(
            10_000, Codec.WriterSchemas.NONE, report -> journal.accept(new Entry.Node(report)));
    journal.accept(new Entry.Start(Engine.VERSION, Map.of("jobs.limit", "200")));
    List<Heartbeat> nodes = draws.nodes(Simulation.POOL);
    var events = new Codec<>(dev.sluice.schema.JobEvent.class, Codec.WriterSchemas.NONE);
    var orders = new Codec<>(dev.sluice.schema.Control.class, Codec.WriterSchemas.NONE);
    var heartbeats = new Codec<>(dev.sluice.schema.Heartbeat.class, Codec.WriterSchemas.NONE);
    var usages = new Codec<>(GpuUsage.class, Codec.WriterSchemas.NONE);
    for (int i = 0; i < RECORD_TRIES; i++) {
      Heartbeat n = draws.pick(nodes);
      String job = "j" + random.nextInt(300);
      try {
        switch (i % 5) {
          case 0 ->
              journal.accept(
                  validator
                      .request(
                          new Origin("sluice.jobs", "jobs", 0, i),
                          mangle(
                              events.encode(
                                  Wire.JOB_EVENT.toAvro(
                                      random.nextBoolean()
                                          ? new JobEvent.Submit(job, "", draws.job())
                                          : new JobEvent.Progress(
                                              job, 0, new Epoch(1, 9, 2, 500)))),
                              random))
                      .entry());
          case 1 ->
              journal.accept(
                  validator
                      .request(
                          new Origin("sluice.control", "control", 0, i),
                          mangle(
                              orders.encode(
                                  Wire.CONTROL.toAvro(
                                      new Order.Configure(
                                          "",
                                          "",
                                          Map.of("teams.red.limit", "12", "stop-grace", "15s"),
                                          List.of()))),
                              random))
                      .entry());
          case 2 ->
              tracker.heartbeat(
                  validator.heartbeat(
                      mangle(
                          heartbeats.encode(
                              Wire.HEARTBEAT.toAvro(
                                  new Heartbeat(
                                      n.pool(),
                                      n.node(),
                                      i,
                                      1,
                                      engine.seq(),
                                      "host",
                                      n.rack(),
                                      n.labels(),
                                      n.cpuMilli(),
                                      n.memoryMib(),
                                      n.devices(),
                                      List.of(
                                          new WorkerReport(
                                              job,
                                              0,
                                              engine.seq(),
                                              WorkerReport.State.RUNNING,
                                              List.of(n.devices().get(0).uuid()),
                                              null,
                                              "",
                                              ""))))),
                          random)),
                  100L * i);
          case 3 ->
              tracker.usage(
                  validator.usage(
                      mangle(
                          usages.encode(
                              new GpuUsage(
                                  n.node(),
                                  List.of(
                                      new Reading(
                                          n.devices().get(0).uuid(), 100L * i, 50, 900, 31)))),
                          random)),
                  100L * i);
          default -> journal.accept(new Entry.Tick());
        }
      } catch (BadInputException refused) {
        assertThat(Arrays.stream(refused.getStackTrace()))
            .as(refused.getMessage())
            .noneMatch(frame -> frame.getClassName().equals(Engine.class.getName()));
      }
    }
    assertThat(engine.seq()).isGreaterThan(100);
  }

  private static byte[] mangle(byte[] valid, SplittableRandom random) {
    byte[] bytes = valid.clone();
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(6)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      case 2 -> bytes[at] = valid[random.nextInt(valid.length)];
      case 3 ->
          bytes =
              ArrayUtils.insert(
                  at, bytes, "99999999999".substring(random.nextInt(11)).getBytes(UTF_8));
      // In Avro, a length of a billion.
      case 4 ->
          bytes =
              ArrayUtils.insert(
                  at, bytes, (byte) 0xfe, (byte) 0xff, (byte) 0xff, (byte) 0xff, (byte) 0x07);
      default -> bytes[at] = (byte) random.nextInt(256);
    }
    return bytes;
  }

  private static final CommandLine SLUICE = Sluice.commandLine();

  private static int run(String command, Path dir) {
    StringWriter said = new StringWriter();
    int status =
        SLUICE
            .setOut(new PrintWriter(said, true))
            .setErr(new PrintWriter(said, true))
            .execute(command.replace("@", dir.toString()).split(" ", -1));
    if (said.toString().contains("\tat ")) {
      System.out.println(command + ": " + said.toString().lines().limit(6).collect(joining("\n")));
    }
    return status;
  }
}
