package dev.sluice.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.config.Deployment;
import dev.sluice.local.LocalStack;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Kafka and Flink as {@code up} runs them, two agents as processes, and real workers. */
@EnabledOnOs(OS.LINUX)
class AgentIT {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  @TempDir static Path directory;
  private static LocalStack stack;
  private static final Map<String, Process> AGENTS = new HashMap<>();

  private record Result(int status, String out, String err) {}

  @BeforeAll
  static void up() throws IOException {
    stack = LocalStack.start(directory.resolve("up"), new Deployment(Map.of("min-run-time", "0s")));
    stack.awaitReady(PATIENCE);
    startAgent("a");
    startAgent("b");
    until(() -> json("status").get("nodes").size() == 2);
  }

  @AfterEach
  void theHistoryAuditsClean() throws IOException {
    JsonNode audit = json("audit");
    assertThat(audit.get("decisions").asLong()).isPositive();
    assertThat(List.of(audit.get("violations").asInt(-1), audit.get("mismatches").asInt(-1)))
        .containsOnly(0);
  }

  @AfterAll
  static void down() {
    for (Process agent : AGENTS.values()) {
      List<ProcessHandle> workers = agent.descendants().toList();
      agent.destroyForcibly();
      workers.forEach(ProcessHandle::destroyForcibly);
    }
    stack.close();
  }

  @Test
  void aGangIsPreemptedResumesAndOutlivesItsAgent() throws Exception {
    submit(
        "--id gang --workers 2 --gpus 2",
        """
        trap 'echo term {rank} >>events; exit 0' TERM
        echo start {rank} of {world_size} {attempt} | tee -a events
        for i in $(seq 3000); do [ -e finish ] && exit 0; sleep 0.1; done
        """);
    until(() -> events("start").size() == 2);

    submit("--id urgent --priority 1 --gpus 2 --wait", "echo urgent >>events");
    until(() -> events("start").size() == 4);
    assertThat(events("term")).containsExactlyInAnyOrder("term 0", "term 1");

    AGENTS.get("a").destroyForcibly().waitFor();
    startAgent("a");
    until(() -> Files.readString(directory.resolve("a.log")).contains("Joined"));
    var following = CompletableFuture.supplyAsync(() -> run("logs -f gang"));
    Files.createFile(directory.resolve("finish"));
    Result logs = following.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);

    JsonNode gang = json("status gang").get("jobs").get(0);
    assertThat(gang.get("state").asText()).isEqualTo("SUCCEEDED");
    assertThat(gang.get("preemptions").asInt()).isEqualTo(1);
    assertThat(events("start")).hasSize(4).doesNotHaveDuplicates();
    assertThat(events("term")).hasSize(2);
    assertThat(
            logs.out()
                .lines()
                .filter(line -> line.contains("start"))
                .map(line -> line.substring(4)))
        .containsExactlyInAnyOrderElementsOf(events("start"));
  }

  @Test
  void aBagHasEachItemDoneOnceThoughABatchFails() throws IOException {
    submit(
        "--id bag --workers 1 --max-workers 4 --items 100 --batch-size 10 --wait",
        """
        while read -r batch start end; do
          if [ $start = 30 ] && mkdir failed-once; then echo @sluice failed $batch; continue; fi
          seq -f 'item %g' $start $((end - 1)) >>events
          echo @sluice done $batch
        done
        """);
    assertThat(events("item")).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void statusShowsWhichOf500IndexesFailedAndWhy() {
    Result sweep =
        run(
            "submit --id sweep --array 0-499%50 --gpus 0 --wait --directory "
                + directory
                + " -- sh -c",
            "echo fitting {index}; case {index} in 7|300) exit 3;; 499) kill -SEGV $$;; esac");
    assertThat(sweep.status()).as(sweep.err()).isEqualTo(3);
    assertThat(run("status sweep").out())
        .contains("497")
        .containsPattern("\\b7\\b.*exit code 3")
        .containsPattern("\\b300\\b.*exit code 3")
        .containsPattern("\\b499\\b.*SIGSEGV");
    assertThat(run("logs sweep-300").out()).isEqualTo("fitting 300\n");
    assertThat(run("logs sweep").err()).contains("is a group");
  }

  private static void startAgent(String name) throws IOException {
    List<String> command =
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xmx256m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            Sluice.class.getName(),
            "agent",
            "--node=" + name,
            "--address=127.0.0.1",
            "--gpus=2",
            "--run-as=" + System.getProperty("user.name"),
            "--dir=" + directory.resolve(name),
            "--bootstrap=" + stack.deployment().get(Deployment.BOOTSTRAP));
    var builder =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.to(directory.resolve(name + ".log").toFile()));
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    AGENTS.put(name, builder.start());
  }

  private static void submit(String options, String script) {
    Result result = run("submit " + options + " --directory " + directory + " -- sh -c", script);
    assertThat(result.status()).as(result.toString()).isZero();
  }

  private static List<String> events(String kind) throws IOException {
    Path file = directory.resolve("events");
    return Files.exists(file)
        ? Files.readAllLines(file).stream().filter(line -> line.startsWith(kind)).toList()
        : List.of();
  }

  private static JsonNode json(String line) throws IOException {
    return new ObjectMapper().readTree(run(line + " --json").out());
  }

  private static Result run(String line, String... further) {
    List<String> args = new ArrayList<>(List.of(line.split(" ")));
    args.add(1, "--bootstrap=" + stack.deployment().get(Deployment.BOOTSTRAP));
    args.addAll(List.of(further));
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        Sluice.commandLine()
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(args.toArray(String[]::new));
    return new Result(status, out.toString(), err.toString());
  }

  private static void until(Callable<Boolean> condition) {
    await().atMost(PATIENCE).until(condition);
  }
}
