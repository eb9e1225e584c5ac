package dev.sluice.agent.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.agent.device.Gpu;
import dev.sluice.agent.device.Layout;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.worker.TestNode;
import dev.sluice.schema.Launch;
import dev.sluice.schema.Task;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class LauncherTest {
  private static final Variables PLAIN = new Variables(Map.of(), false, Optional.empty());
  private static final Mark MARK = new Mark("o", "name", new WorkerKey("j", 0, 1), List.of());
  private static final Layout LAYOUT =
      new Layout(
          List.of(new Gpu("GPU-c", "", "H100", 80_000, true)),
          Map.of("GPU-a", 0, "GPU-b", 1, "GPU-c", 2));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # team rule | user rule | fallback | team | user     | runs as
          t           | nobody    |          | t    | nobody   | nobody
          t           | nobody    |          | u    | nobody   |
          *           | *         |          | u    | nobody   | nobody
          *           | *         |          | u    | root     |
          *           | *         |          | u    | 0        |
          *           | *         |          | u    | ''       |
          *           | *         |          | u    | --help   |
          *           | *         | nobody   | u    | root     | nobody
          t           | root      |          | t    | root     | root
          t           | nobody    | root     | u    | somebody | root
          """)
  void rootIsOnlyForThoseWhoNameIt(
      String teamRule, String userRule, String fallback, String team, String user, String expected)
      throws Exception {
    var accounts = new Accounts(Map.of(teamRule, List.of(userRule)), fallback);
    if (expected == null) {
      assertThatThrownBy(() -> accounts.of(team, user)).isInstanceOf(JobFault.class);
    } else {
      assertThat(accounts.of(team, user).name()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'', image:1, x, the node has no --wrapper",
    "{image}, '', x, the job has no image",
    "{image}, --privileged, x, cannot name an image",
    "'', '', a=b, cannot name a variable"
  })
  void jobsThatTheNodeCannotRunAreToldWhy(
      String word, String image, String variable, String fault) {
    Launcher launcher = launcher(word.isEmpty() ? "" : "run " + word, PLAIN);
    Launch launch = new Launch(List.of("true"), Map.of(variable, ""), "", image, Map.of(), true);
    Task task = Task.newBuilder().setJob("j").setIndex(0).setAttempt(1).setLaunch(launch).build();
    assertThatThrownBy(() -> launcher.plan(task, MARK))
        .isInstanceOf(JobFault.class)
        .hasMessageContaining(fault);
  }

  /** A name with a minus before it must be absent. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          one GPU              | ''                  | ''     | GPU-c         | 1000 | CUDA_VISIBLE_DEVICES=2 CUDA_DEVICE_ORDER=PCI_BUS_ID LOCAL_RANK=0 NODE_RANK=3
          two GPUs             | ''                  | ''     | GPU-b GPU-c   | 1000 | CUDA_VISIBLE_DEVICES=1,2 SLUICE_DEVICES=GPU-b,GPU-c -LOCAL_RANK
          no GPU               | ''                  | ''     | ''            | 0    | CUDA_VISIBLE_DEVICES= LOCAL_RANK=0 -CUDA_HOME
          a share              | ''                  | ''     | GPU-c         | 250  | CUDA_VISIBLE_DEVICES=2 -CUDA_MPS_PIPE_DIRECTORY
          an index in doubt    | ''                  | ''     | GPU-z         | 1000 | CUDA_VISIBLE_DEVICES=GPU-z
          a slice              | run {devices} {env} | ''     | GPU-a:9       | 1000 | CUDA_VISIBLE_DEVICES=MIG-GPU-a/9/0
          declared devices     | ''                  | ''     | n-gpu0 n-gpu1 | 1000 | CUDA_VISIBLE_DEVICES=n-gpu0,n-gpu1 -LOCAL_RANK
          a container          | run {devices} {env} | ''     | GPU-b GPU-c   | 1000 | GPU-b,GPU-c CUDA_VISIBLE_DEVICES=0,1 USER=nobody -PATH
          one that sees all    | run {env}           | ''     | GPU-b GPU-c   | 1000 | CUDA_VISIBLE_DEVICES=1,2
          as in 0.1.0          | run {env}           | legacy | GPU-b GPU-c   | 1000 | CUDA_VISIBLE_DEVICES=GPU-b,GPU-c LOCAL_RANK=0 -NODE_RANK -CUDA_DEVICE_ORDER -HOME
          passed on            | ''                  | pass   | GPU-c         | 1000 | CUDA_HOME=/cuda NCCL_IB_HCA=mlx5 NCCL_DEBUG=the-jobs CUDA_VISIBLE_DEVICES=2 -SECRET
          a share under MPS    | ''                  | mps    | GPU-c         | 255  | CUDA_VISIBLE_DEVICES=GPU-c CUDA_MPS_PIPE_DIRECTORY=/pipes CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=26 CUDA_MPS_PINNED_DEVICE_MEM_LIMIT=0=20400M
          a whole GPU near MPS | ''                  | mps    | GPU-c         | 1000 | CUDA_VISIBLE_DEVICES=2 -CUDA_MPS_ACTIVE_THREAD_PERCENTAGE
          """)
  void whatAWorkerIsTold(
      String name, String wrapper, String option, String devices, int milli, String expected)
      throws Exception {
    Map<String, String> agents =
        Map.of(
            "CUDA_HOME",
            "/cuda",
            "CUDA_VISIBLE_DEVICES",
            "7",
            "NCCL_IB_HCA",
            "mlx5",
            "NCCL_DEBUG",
            "WARN",
            "SECRET",
            "s");
    var variables =
        new Variables(
            Variables.select(
                option.equals("pass") ? List.of("CUDA_*", "NCCL_*") : List.of(), agents),
            option.equals("legacy"),
            Optional.of(Path.of("/pipes")).filter(pipes -> option.equals("mps")));
    Launch launch =
        new Launch(List.of("true"), Map.of("NCCL_DEBUG", "the-jobs"), "", "", Map.of(), true);
    Task task =
        Task.newBuilder()
            .setJob("j")
            .setIndex(0)
            .setAttempt(1)
            .setRank(3)
            .setDevices(Text.words(devices))
            .setMilli(milli)
            .setLaunch(launch)
            .build();
    List<String> command = launcher(wrapper, variables).plan(task, MARK).command();
    for (String each : Text.words(expected)) {
      if (each.startsWith("-")) {
        assertThat(command).noneMatch(word -> word.startsWith(each.substring(1) + "="));
      } else {
        assertThat(command).contains(each);
      }
    }
  }

  @Test
  void aWrapperAndMpsSayWhatTheyLeaveUnenforced(@TempDir Path pipes) throws IOException {
    var mps = new Variables(Map.of(), false, Optional.of(pipes));
    assertThat(launcher("run --gpus={devices}", mps).warnings())
        .containsExactly(
            "some limits are not enforced: --wrapper has no {cpus}, {memory_mib}",
            "shares are not enforced: no MPS daemon listens in " + pipes);
    Files.createFile(pipes.resolve("control"));
    assertThat(launcher("run {devices} {cpus} {memory_mib}", mps).warnings()).isEmpty();
  }

  @Test
  void aMarkCarriesAnyJobIdButNothingThatAHeartbeatCouldNot() {
    var mark = new Mark("o", "w-1", new WorkerKey("a/b, $é", 2, 7), List.of("GPU-a:9", "n-gpu0"));
    assertThat(Mark.parse(mark.text())).contains(mark);
    assertThat(mark.text()).doesNotContain("$", " ");
    assertThat(Stream.of("", "o/w/%zz/0/1/", "o/w/" + "j".repeat(129) + "/0/1/", "o/w/j/0/1/a%00"))
        .allMatch(text -> Mark.parse(text).isEmpty());
  }

  private static Launcher launcher(String wrapper, Variables variables) {
    return new Launcher(
        new Accounts(Map.of(), wrapper.isEmpty() ? TestNode.USER : "nobody"),
        new Wrapper(Text.words(wrapper), "", ""),
        variables,
        new Secrets(Optional.empty()),
        new Fence.Absent("a test"),
        () -> LAYOUT);
  }
}
