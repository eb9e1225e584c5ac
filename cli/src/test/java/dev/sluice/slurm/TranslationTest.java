package dev.sluice.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TranslationTest {
  private static final Options OPTIONS =
      new Options("sbatch", "SCRIPT [ARG...]", JobRequest.OPTIONS);

  /** The pool has three nodes, each of four GPUs and eight cores. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    ''                                      | 1     | 0 | 1 | 0
    -N2 -n3 -c2 --mem-per-cpu=1G            | 2,1   | 0 | 4 | 4096
    -N 2-4 --ntasks-per-node 2 --gres gpu   | 2(x2) | 1 | 2 | 0
    -N3 -n2                                 | 1(x2) | 0 | 1 | 0
    -n12                                    | 6(x2) | 0 | 6 | 0
    --gpus=6 --mem-per-gpu=10GB             | 1(x2) | 3 | 1 | 30720
    -n6 --gpus-per-task=h100:1              | 3(x2) | 3 | 3 | 0
    -G2 --ntasks-per-gpu=2 --cpus-per-gpu=3 | 4     | 2 | 6 | 0
    -w n[1-2] --exclusive                   | 1(x2) | 4 | 8 | 0
    """)
  void optionsBecomeWorkers(String line, String tasks, int gpus, int cpus, int memoryMib) {
    Geometry geometry = geometry(line);
    assertThat(
            List.<Object>of(
                Geometry.counted(geometry.tasks()),
                geometry.gpus(),
                geometry.cpus(),
                geometry.memoryMib()))
        .containsExactly(tasks, gpus, cpus, memoryMib);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    -N2 --gpus=3                 | cannot be split evenly
    --gres=gpu:2,tmp:10          | GPUs of one type
    --gres=shard:2               | Sluice takes gpu[:TYPE]:N
    -N1 -n4 --ntasks-per-node=2  | more than --nodes times
    -N3 -w n1                    | as many nodes as
    --reservation=x              | does not support the option '--reservation'
    --gpu-bind=closest           | does not support the option '--gpu-bind'
    --cpus=2                     | not unique
    -N 999999                    | it must be 1 to 2048
    """)
  void whatIsOutsideTheSubsetIsNamed(String line, String problem) {
    assertThatThrownBy(() -> geometry(line))
        .isInstanceOf(BadInputException.class)
        .hasMessageContaining(problem);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
    a,b             | a b
    n[08-10,3],gpu7 | n08 n09 n10 n3 gpu7
    n[9-11]         | n9 n10 n11
    n[2,1]          | n2 n1
    """)
  void hostlistsKeepTheirOrder(String list, String names) {
    assertThat(Hostlist.expand(list)).containsExactly(names.split(" "));
    assertThat(Hostlist.compress(Hostlist.expand(list))).isEqualTo(list);
  }

  @ParameterizedTest
  @ValueSource(strings = {"n[", "n[2-1]", "n[a]", "n[0-999999999]", "a[0-999]b[0-999]"})
  void aBadHostlistIsRefused(String list) {
    assertThatThrownBy(() -> Hostlist.expand(list)).isInstanceOf(BadInputException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "5, 5:00",
    "0:01, 1:00",
    "12:00:00, 12:00:00",
    "2-12, 2-12:00:00",
    "0-1:30, 1:30:00",
    "UNLIMITED, 0:00"
  })
  void timeLimitsAreWholeMinutes(String text, String shown) {
    assertThat(Clock.brief(Clock.limitMs(text))).isEqualTo(shown);
  }

  @Test
  void aTaskIsFoundByEitherOfItsIds() {
    long number = JobNumber.first(1_800_000_000_000L, 2, 3);
    assertThat(number % 3).isEqualTo(2);
    for (int index : List.of(0, 7, JobNumber.MOST_TASKS - 1)) {
      JobNumber task = new JobNumber(number, index);
      assertThat(JobNumber.ids(task.raw() + "," + task.shown()))
          .containsExactly(number + "-" + index);
    }
  }

  @Test
  void stepsThatRunSideBySideGetDifferentNodes() {
    Geometry job = geometry("-N2 --ntasks-per-node=2");
    Options.Given one = OPTIONS.parse(List.of("-N1", "-n1"));
    assertThat(StepLayout.of(job, List.of("a", "b"), new int[] {0, 0}, one)).containsExactly(1, 0);
    assertThat(StepLayout.of(job, List.of("a", "b"), new int[] {1, 0}, one)).containsExactly(0, 1);
  }

  @Test
  void aStepWaitsForGpusOnlyWhileTheSrunThatHasThemRuns(@TempDir Path attempt) throws IOException {
    Options.Given one = OPTIONS.parse(List.of("-n1", "--gpus-per-task=1"));
    Description job =
        new Description(
            1,
            "j",
            "p",
            "",
            geometry("-n1 --gpus-per-task=1"),
            List.of(),
            one.values(),
            Map.of(),
            "/",
            "h",
            "/bin",
            true,
            "",
            List.of(),
            null);
    StepLayout first = StepLayout.claim(attempt, job, List.of("a"), one).orElseThrow();
    assertThat(StepLayout.claim(attempt, job, List.of("a"), one)).isEmpty();

    // Its srun has ended, and a later process has the same id.
    Path steps = attempt.resolve("steps");
    Files.writeString(
        steps, Files.readString(steps).replaceFirst("\"start_ticks\":\\d+", "\"start_ticks\":-1"));
    StepLayout second = StepLayout.claim(attempt, job, List.of("a"), one).orElseThrow();
    assertThat(List.of(first.id(), second.id())).containsExactly(0, 1);
    assertThat(Files.readAllLines(steps)).hasSize(1);
  }

  @Test
  void exportedValuesMayHoldCommasInQuotes() {
    assertThat(JobVariables.selected(Map.of("A", "1", "B", "2"), "A,C=x y#z,D='p,q',E"))
        .isEqualTo(Map.of("A", "1", "C", "x y#z", "D", "p,q"));
  }

  @Test
  void aLaterWayToAskForMemoryReplacesAnEarlier() {
    Options.Given script =
        Directives.of("#!/bin/sh\n#SBATCH --mem 1G -J a\n".getBytes(UTF_8), OPTIONS, warning -> {});
    assertThat(script.overriddenBy(OPTIONS.parse(List.of("--mem-per-cpu=2G"))).values())
        .isEqualTo(Map.of("job-name", "a", "mem-per-cpu", "2G"));
  }

  @Test
  void oneScriptMayNotAskForMemoryInTwoWays() {
    byte[] script = "#!/bin/sh\n#SBATCH --mem=64G\n#SBATCH --mem-per-cpu=1G\n".getBytes(UTF_8);
    assertThatThrownBy(() -> Directives.of(script, OPTIONS, warning -> {}))
        .hasMessageContainingAll("line 3", "mutually exclusive");
  }

  @Test
  void anOptionReplacesItsOtherSpelling() {
    assertThat(
            OPTIONS
                .parse(List.of("--tasks-per-node=8"))
                .overriddenBy(OPTIONS.parse(List.of("--ntasks-per-node=2")))
                .values())
        .isEqualTo(Map.of("ntasks-per-node", "2"));
  }

  private static Geometry geometry(String line) {
    return Geometry.of(
        OPTIONS.parse(Directives.words(line)),
        () -> Collections.nCopies(3, new Geometry.Size(4, 8, 100_000)));
  }
}
