package dev.sluice.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.agent.host.Proc;
import dev.sluice.client.Json;
import dev.sluice.config.Limits;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A step's number, and where its tasks go.
 *
 * @param pid of its srun, which {@code startTicks} tells from a later process of that id
 * @param tasks for each of the job's nodes
 * @param gpus for each of the job's nodes, the places among the job's GPUs there of those that are
 *     the tasks' own; none if each task sees all
 */
record StepLayout(
    int id,
    long pid,
    long startTicks,
    boolean overlaps,
    List<Integer> tasks,
    List<List<Integer>> gpus) {
  /**
   * Steps that run side by side get different nodes where they can, and different GPUs, so a file
   * lists those that run, the latest last. Empty while others have the GPUs that it needs.
   */
  static Optional<StepLayout> claim(
      Path attempt, Description job, List<String> nodes, Options.Given given) throws IOException {
    try (FileChannel file =
            FileChannel.open(
                attempt.resolve("steps"),
                StandardOpenOption.CREATE,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE);
        var unused = file.lock()) {
      int id = 0;
      List<StepLayout> running = new ArrayList<>();
      for (String line :
          new String(Channels.newInputStream(file).readAllBytes(), UTF_8).lines().toList()) {
        StepLayout step = Json.MAPPER.readValue(line, StepLayout.class);
        id = step.id + 1;
        if (Proc.of(step.pid)
            .filter(srun -> srun.startTicks() == step.startTicks && !srun.zombie())
            .isPresent()) {
          running.add(step);
        }
      }
      Optional<StepLayout> layout = beside(running, id, job, nodes, given);
      if (layout.isPresent()) {
        running.add(layout.get());
        file.truncate(0)
            .write(
                UTF_8.encode(running.stream().map(Json::write).collect(joining("\n", "", "\n"))));
      }
      return layout;
    }
  }

  private static Optional<StepLayout> beside(
      List<StepLayout> running, int id, Description job, List<String> nodes, Options.Given given) {
    int[] load = new int[nodes.size()];
    Arrays.setAll(load, node -> running.stream().mapToInt(step -> step.tasks.get(node)).sum());
    List<Integer> tasks = of(job.geometry(), nodes, load, given);
    boolean overlaps = given.has("overlap");
    List<StepLayout> rivals = running.stream().filter(step -> !overlaps && !step.overlaps).toList();
    List<List<Integer>> gpus = new ArrayList<>();
    for (int count : tasks) {
      int node = gpus.size();
      int needed = count == 0 ? 0 : ownGpus(job, given, count - 1).end;
      Limits.check(
          needed <= job.geometry().gpus(),
          "Unable to create step: the job has too few GPUs on a node for its tasks");
      gpus.add(
          IntStream.range(0, job.geometry().gpus())
              .filter(gpu -> rivals.stream().noneMatch(step -> step.gpus.get(node).contains(gpu)))
              .limit(needed)
              .boxed()
              .toList());
      if (gpus.get(node).size() < needed) {
        return Optional.empty();
      }
    }
    Proc srun = Proc.of(ProcessHandle.current().pid()).orElseThrow();
    return Optional.of(new StepLayout(id, srun.pid(), srun.startTicks(), overlaps, tasks, gpus));
  }

  record Span(int first, int end) {}

  /**
   * Which of its step's GPUs on its node a task has; none unless they were asked for by the task.
   */
  static Span ownGpus(Description job, Options.Given given, int local) {
    int perTask = Geometry.gpusPerTask(given.has("gpus-per-task") ? given : job.given());
    int perGpu = job.given().count("ntasks-per-gpu");
    return perTask == 0 && perGpu > 0
        ? new Span(local / perGpu, local / perGpu + 1)
        : new Span(local * perTask, (local + 1) * perTask);
  }

  static List<Integer> of(Geometry job, List<String> nodes, int[] load, Options.Given given) {
    List<String> named = Hostlist.expand(given.text("nodelist", ""));
    List<String> excluded = Hostlist.expand(given.text("exclude", ""));
    Limits.check(
        nodes.containsAll(named),
        "Unable to create step: --nodelist names a node that is not the job's");
    List<Integer> usable =
        IntStream.range(0, nodes.size())
            .filter(node -> !excluded.contains(nodes.get(node)))
            .boxed()
            .sorted(
                Comparator.comparing((Integer node) -> !named.contains(nodes.get(node)))
                    .thenComparingInt(node -> load[node]))
            .toList();
    int tasks = given.count("ntasks");
    int perNode = given.count("ntasks-per-node");
    int count =
        given.has("nodes")
            ? Geometry.nodes(given.text("nodes", ""))
            : !named.isEmpty()
                ? named.size()
                : tasks > 0 && perNode > 0 ? (tasks + perNode - 1) / perNode : usable.size();
    Limits.check(
        count > 0 && count <= usable.size(),
        "Only allocated " + usable.size() + " nodes asked for " + count);
    count = tasks > 0 ? Math.min(count, tasks) : count;
    List<Integer> chosen = usable.stream().limit(count).sorted().toList();
    if (tasks == 0) {
      tasks = perNode > 0 ? perNode * count : chosen.stream().mapToInt(job.tasks()::get).sum();
    }
    List<Integer> spread = Geometry.spread(tasks, count);
    Limits.check(
        (long) spread.get(0) * Math.max(1, given.count("cpus-per-task")) <= job.cpus()
            && (perNode == 0 || spread.get(0) <= perNode),
        "Unable to create step: More processors requested than permitted");
    return IntStream.range(0, nodes.size())
        .mapToObj(node -> chosen.contains(node) ? spread.get(chosen.indexOf(node)) : 0)
        .toList();
  }
}
