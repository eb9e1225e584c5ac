package dev.sluice.command;

import static dev.sluice.mangle.Mangler.mangle;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.client.JobArray;
import dev.sluice.client.PlainJson;
import dev.sluice.client.TopicFormat;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.mangle.Mangler;
import dev.sluice.options.Times;
import dev.sluice.schema.GpuUsage;
import dev.sluice.submit.JobYaml;
import dev.sluice.submit.Submitter;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.apache.commons.io.input.NullInputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

/**
 * The readers of files and arguments on damaged input, in a JVM with a small heap. A refusal is
 * fine; a crash is not.
 */
@Tag("slow")
class MangledInputIT {
  private static final int FILE_TRIES = 120;
  private static final int TEXT_TRIES = 1_000;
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
    Mangler.runInSmallHeap(MangledInputIT.class, dir);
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
    inflateEveryLength(dir);
    mangleJobFiles(dir.resolve("job.yaml"));
    mangleJson();
    mangleArguments();
  }

  /** Skips what follows a run of text, as most of the header's long schema does. */
  private static void inflateEveryLength(Path dir) throws IOException {
    Path file = dir.resolve("history");
    byte[] valid = Files.readAllBytes(file);
    int textRun = 0;
    for (int at = 0; at < valid.length; at++) {
      if (textRun < 64) {
        Files.write(file, Mangler.withHugeLength(valid, at));
        run("audit --check-only @/history", dir);
      }
      textRun = valid[at] >= ' ' ? textRun + 1 : 0;
    }
  }

  private static void mangleJobFiles(Path file) throws IOException {

    String job =
        """
        id: sweep
        array: 0-9%2
        workers: 2
        gpus: 0.25
        memory: 16G
        time_limit: 1h30m
        topology: one-rack
        movable: false
        speedup: [1, 1.9]
        env: {SEED: 007, NAME: "a \\u00e9"}
        items: 1000
        lane:
          - gpus=0,cpus=8,max-workers=4,batch-size=10
        command: [python, 'fit.py']
        """;
    Mangler.feed(
        "a job in YAML",
        job,
        TEXT_TRIES,
        bytes ->
            JobYaml.read(Files.write(file, bytes))
                .forEach(each -> each.requested(Submitter.NOBODY)));
  }

  private static void mangleJson() throws IOException {
    Map<String, String> lines =
        Map.of(
            "jobs",
                "{'kind':'SUBMIT','job':'a','spec':{'workers':2,'speedup':[1,1.9e0],'shape':{'gpus':1,'selector':{'zone':'a'}},'movable':false,'bag':null}}",
            "control", "{'kind':'configure','set':{'policy':'fifo'},'unset':['stop-grace']}",
            "heartbeats",
                "{'node':'n','incarnation':1,'counter':2,'cpuMilli':8,'memoryMib':9,'devices':[{'uuid':'d','model':'T4','memoryMib':16}]}",
            "gpu-usage",
                "{'node':'n','readings':[{'uuid':'d','sampledAtMs':5,'utilisationPercent':50}]}");
    for (Map.Entry<String, String> line : new TreeMap<>(lines).entrySet()) {
      TopicFormat format = TopicFormat.of(new Deployment(Map.of()), line.getKey());
      Mangler.feed(
          line.getKey(),
          line.getValue().replace('\'', '"'),
          TEXT_TRIES,
          bytes -> TopicFormat.key(PlainJson.read(new String(bytes, UTF_8), format.type())));
    }
    assertThatThrownBy(() -> PlainJson.read("[".repeat(100_000), GpuUsage.class))
        .isInstanceOf(BadInputException.class);
    assertThatThrownBy(
            () ->
                new BoundedLines(new InputStreamReader(new NullInputStream(1L << 30), UTF_8))
                    .next())
        .isInstanceOf(BadInputException.class);
  }

  private static void mangleArguments() throws IOException {
    Mangler.feed(
        "an array",
        "1,5,10-90:10%50",
        TEXT_TRIES / 10,
        bytes -> JobArray.parse(new String(bytes, UTF_8)));
    for (String time : List.of("2026-03-01T14:30+01:00", "2026-03-01", "1d2h30m1.5s")) {
      Mangler.feed("a time", time, TEXT_TRIES, bytes -> Times.parseMs(new String(bytes, UTF_8), 0));
    }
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
