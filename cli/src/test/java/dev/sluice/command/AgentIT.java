package dev.sluice.command;

import static dev.sluice.command.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.sluice.command.Nodes.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka and Flink as {@code up} runs them, two agents as processes, and real workers. */
@EnabledOnOs(OS.LINUX)
class AgentIT {
  /** As nohup and a script's ampersand leave a program. */
  private static final List<String> IGNORING_SIGNALS =
      List.of("sh", "-c", "trap '' HUP INT QUIT; exec \"$@\"", "sh");

  @TempDir static Path directory;
  private static Nodes nodes;

  @BeforeAll
  static void up() throws IOException {
    nodes = new Nodes(directory, Map.of("min-run-time", "0s"));
    nodes.start("a", "--gpus=2");
    nodes.startUnder(IGNORING_SIGNALS, "b", "--gpus=2");
    until(() -> nodes.json("status").get("nodes").size() == 2);
  }

  @AfterEach
  void theHistoryAuditsClean() throws IOException {
    nodes.assertAuditsClean();
  }

  @AfterAll
  static void down() {
    nodes.close();
  }

  @Test
  void aGangIsPreemptedResumesAndOutlivesItsAgent() throws Exception {
    nodes.submit(
        "--id gang --workers 2 --gpus 2",
        """
        trap 'echo term {rank} >>events; exit 0' TERM
        echo start {rank} of {world_size} {attempt} | tee -a events
        for i in $(seq 3000); do [ -e finish ] && exit 0; sleep 0.1; done
        """);
    until(() -> nodes.events("start").size() == 2);

    nodes.submit("--id urgent --priority 1 --gpus 2 --wait", "echo urgent >>events");
    until(() -> nodes.events("start").size() == 4);
    assertThat(nodes.events("term")).containsExactlyInAnyOrder("term 0", "term 1");

    nodes.kill("a");
    nodes.join("a", "--gpus=2");
    var following = CompletableFuture.supplyAsync(() -> nodes.run("logs -f gang"));
    Files.createFile(directory.resolve("finish"));
    Result logs = following.get(Nodes.PATIENCE.toSeconds(), TimeUnit.SECONDS);

    JsonNode gang = nodes.json("status gang").get("jobs").get(0);
    assertThat(gang.get("state").asText()).isEqualTo("SUCCEEDED");
    assertThat(gang.get("preemptions").asInt()).isEqualTo(1);
    assertThat(nodes.events("start")).hasSize(4).doesNotHaveDuplicates();
    assertThat(nodes.events("term")).hasSize(2);
    assertThat(
            logs.out()
                .lines()
                .filter(line -> line.contains("start"))
                .map(line -> line.substring(4)))
        .containsExactlyInAnyOrderElementsOf(nodes.events("start"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"HUP", "INT", "QUIT"})
  void aWorkerHearsASignalThatItsAgentIgnores(String signal) throws IOException {
    nodes.submit(
        "--id deaf" + signal + " --workers 2 --gpus 2 --wait",
        "trap 'echo heard-%1$s >>events' %1$s; kill -%1$s $$".formatted(signal));
    assertThat(nodes.events("heard-" + signal)).hasSize(2);
  }

  @Test
  void aBagHasEachItemDoneOnceThoughABatchFails() throws IOException {
    nodes.submit(
        "--id bag --workers 1 --max-workers 4 --items 100 --batch-size 10 --wait",
        """
        while read -r batch start end; do
          if [ $start = 30 ] && mkdir failed-once; then echo @sluice failed $batch; continue; fi
          seq -f 'item %g' $start $((end - 1)) >>events
          echo @sluice done $batch
        done
        """);
    assertThat(nodes.events("item")).hasSize(100).doesNotHaveDuplicates();
  }

  @Test
  void statusShowsWhichOf500IndexesFailedAndWhy() {
    Result sweep =
        nodes.run(
            "submit --id sweep --array 0-499%50 --gpus 0 --wait --directory "
                + directory
                + " -- sh -c",
            "echo fitting {index}; case {index} in 7|300) exit 3;; 499) kill -SEGV $$;; esac");
    assertThat(sweep.status()).as(sweep.err()).isEqualTo(3);
    assertThat(nodes.run("status sweep").out())
        .contains("497")
        .containsPattern("\\b7\\b.*exit code 3")
        .containsPattern("\\b300\\b.*exit code 3")
        .containsPattern("\\b499\\b.*SIGSEGV");
    assertThat(nodes.run("logs sweep-300").out()).isEqualTo("fitting 300\n");
    assertThat(nodes.run("logs sweep").err()).contains("is a group");
  }
}
