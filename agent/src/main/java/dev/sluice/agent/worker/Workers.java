package dev.sluice.agent.worker;

import dev.sluice.agent.device.GpuProcess;
import dev.sluice.agent.host.Bell;
import dev.sluice.agent.host.Disk;
import dev.sluice.agent.host.Proc;
import dev.sluice.agent.host.Text;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.agent.output.Log;
import dev.sluice.agent.output.LogFiles;
import dev.sluice.agent.output.Outbox;
import dev.sluice.config.Limits;
import dev.sluice.schema.Assignment;
import dev.sluice.schema.Stop;
import dev.sluice.schema.Task;
import dev.sluice.schema.WorkerReport;
import dev.sluice.schema.WorkerState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the node's workers match its assignment. Knows nothing of Kafka; has one thread. */
public final class Workers {
  /** What the node has told the scheduler of itself. */
  public record Identity(String node, long incarnation, long appliedSeq) {}

  private static final Logger LOG = LoggerFactory.getLogger(Workers.class);

  /** For a worker that the scheduler has already given up. */
  static final long STRAY_GRACE_MS = 10_000;

  private final Path home;
  private final Path directory;
  private final Path identityFile;
  private final LogFiles logs;
  private final Owner owner;
  private final Site site;
  private final Bell bell = new Bell();
  private final Map<WorkerKey, Worker> workers = new LinkedHashMap<>();
  private final List<Orphan> orphans = new ArrayList<>();

  /** Workers for whose files the disk had no room. */
  private final Map<WorkerKey, WorkerReport> unrecorded = new LinkedHashMap<>();

  private Identity identity;

  /** Whether an assignment has named this incarnation. */
  private boolean joined;

  /** By the last assignment; null until the scheduler has been heard. */
  private @Nullable Set<WorkerKey> named;

  /**
   * Begins a new incarnation, and takes over the workers of earlier ones.
   *
   * @param owner no other agent on the machine may have its mark now
   */
  public Workers(Path home, String node, Owner owner, Site site) throws IOException {
    this.home = home;
    this.directory = Files.createDirectories(home.resolve("workers"));
    this.identityFile = home.resolve("node.json");
    this.logs = new LogFiles(home.resolve("logs"));
    this.owner = owner;
    this.site = site;
    identity = stored(home, node);
    Path ownerFile = home.resolve("owner.json");
    if (!Disk.load(ownerFile, Owner.class).orElse(owner).sharesHistoryWith(owner)) {
      // The pool would take it for decisions that it had lost, and make up as many.
      identity = new Identity(node, identity.incarnation(), 0);
    }
    reincarnate(0);
    Disk.save(ownerFile, owner);
    try (Stream<Path> stored = Files.list(directory)) {
      for (Path each : stored.sorted().toList()) {
        if (!adopt(each)) {
          PathUtils.deleteDirectory(each);
        }
      }
    }
    for (Survivors.Survivor survivor : Survivors.find(owner.mark(), directory)) {
      takeOver(survivor);
    }
  }

  /** Refuses the directory of another node. */
  public static Identity stored(Path home, String node) throws IOException {
    Identity last =
        Disk.load(home.resolve("node.json"), Identity.class).orElse(new Identity(node, 0, 0));
    Limits.check(
        last.node().equals(node),
        home + " belongs to the node " + last.node() + "; choose another --dir");
    return last;
  }

  public Identity identity() {
    return identity;
  }

  public boolean isAnyRunning() {
    return workers.values().stream().anyMatch(Worker::isRunning);
  }

  public boolean hasJoined() {
    return joined;
  }

  /** Begins an incarnation above this one, and above all of its own. */
  public void reincarnate(long above) throws IOException {
    // The clock keeps incarnations rising on a node that has lost its disk.
    long incarnation =
        Math.max(Math.max(above, identity.incarnation()) + 1, System.currentTimeMillis());
    identity = new Identity(identity.node(), incarnation, identity.appliedSeq());
    joined = false;
    Disk.save(identityFile, identity);
  }

  /** Stops every worker, as an empty assignment would. */
  public void stopAll(long nowMs) throws IOException {
    keepOnly(Set.of(), nowMs);
  }

  /** Stores what the assignment asks. The next {@link #step} does it. */
  public void obey(Assignment assignment, long nowMs) throws IOException {
    // The first to name this incarnation is later than all before it. Its seq is lower only if the
    // pool has begun a new history.
    if (assignment.getIncarnation() != identity.incarnation()
        || (joined && assignment.getSeq() <= identity.appliedSeq())) {
      return;
    }
    checkHome();
    if (!joined) {
      LOG.info("Joined the pool {}", assignment.getPool());
    }
    Set<WorkerKey> keys = new HashSet<>();
    for (Task task : assignment.getTasks()) {
      WorkerKey key = WorkerKey.of(task);
      keys.add(key);
      worker(key, task.getDevices()).ifPresent(worker -> worker.assign(task));
    }
    for (Stop stop : assignment.getStops()) {
      WorkerKey key = new WorkerKey(stop.getJob(), stop.getIndex(), stop.getAttempt());
      keys.add(key);
      Optional<Worker> worker = worker(key, List.of());
      if (worker.isPresent()) {
        long graceMs = Math.min(stop.getGraceMs(), Limits.SPAN_MS);
        worker.get().warn(stop.getWarning(), nowMs + graceMs / 2);
        worker.get().stop(nowMs + graceMs);
      }
    }
    keepOnly(keys, nowMs);
    joined = true;
    identity = new Identity(identity.node(), identity.incarnation(), assignment.getSeq());
    Disk.save(identityFile, identity);
    workers.values().forEach(Worker::feed);
  }

  /** Returns early if a worker needs a {@link #step}, or some thread calls {@link #wake}. */
  public void await(long mostMs) throws InterruptedException {
    bell.await(mostMs);
  }

  public void wake() {
    bell.ring();
  }

  public void step(long nowMs, long informedMs) throws IOException {
    checkHome();
    Set<WorkerKey> wanted = named;
    if (wanted != null) {
      orphans.forEach(orphan -> orphan.step(nowMs));
      orphans.removeIf(orphan -> orphan.isGone() && !wanted.contains(orphan.key()));
    }
    boolean heard = wanted != null;
    for (Worker worker : List.copyOf(workers.values())) {
      var moment =
          new Worker.Moment(
              nowMs, heard && !worker.isForeign(), heard ? informedMs : Long.MIN_VALUE);
      worker.step(moment, orphans.stream().noneMatch(orphan -> orphan.holdsAny(worker.devices())));
      if (wanted == null || wanted.contains(worker.key())) {
        continue;
      }
      if (worker.isForeign() && worker.isAtRest()) {
        // Its files stay, for its own cluster's agent to report from.
        workers.remove(worker.key());
      } else if (worker.isEndShown()) {
        forget(worker);
      }
    }
  }

  /** Holds each share against what the driver has measured. */
  public void measure(List<GpuProcess> measured, long nowMs) throws IOException {
    List<Worker> shares = workers.values().stream().filter(Worker::isRunningShare).toList();
    List<Proc> all = shares.isEmpty() ? List.of() : Proc.all();
    for (Worker worker : shares) {
      worker.measure(measured, all, nowMs);
    }
  }

  public List<Visitable> visitable() {
    return workers.values().stream().flatMap(worker -> worker.visitable().stream()).toList();
  }

  /** Tells a worker that its user has gone. */
  public void hangUp(WorkerKey key) throws IOException {
    Worker worker = workers.get(key);
    if (worker != null) {
      worker.hangUp();
    }
  }

  public List<WorkerReport> reports() {
    Map<WorkerKey, WorkerReport> reports = new LinkedHashMap<>(unrecorded);
    workers.values().stream()
        .filter(worker -> !worker.isReleased())
        .forEach(worker -> reports.put(worker.key(), worker.report()));
    orphans.forEach(orphan -> reports.putIfAbsent(orphan.key(), orphan.report()));
    return List.copyOf(reports.values());
  }

  public List<String> warnings() {
    return Stream.concat(
            orphans.stream().map(Orphan::warning), workers.values().stream().map(Worker::warning))
        .flatMap(Optional::stream)
        .toList();
  }

  public List<Outbox> outboxes() {
    return workers.values().stream()
        .filter(worker -> !worker.isForeign())
        .map(Worker::outbox)
        .toList();
  }

  public LogFiles logs() {
    return logs;
  }

  /** Without its records the agent could only guess, and a wrong guess frees a busy device. */
  private void checkHome() {
    Limits.check(
        Files.exists(identityFile),
        home + " was deleted; start the agent again, and it will find and stop its workers");
  }

  /** Its keeper writes where it was started, so that directory counts, and not a copy of it. */
  private void takeOver(Survivors.Survivor survivor) throws IOException {
    Optional<Path> here =
        workers.values().stream()
            .map(Worker::directory)
            .filter(each -> Worker.isRunOf(survivor.mark().name(), each))
            .findFirst();
    Optional<Path> kept = survivor.directory();
    if (here.isEmpty()) {
      if (kept.isEmpty() || !adopt(kept.get())) {
        orphans.add(new Orphan(survivor.mark(), survivor.keepers()));
      }
    } else if (kept.isPresent() && !Files.isSameFile(kept.get(), here.get()) && adopt(kept.get())) {
      PathUtils.deleteDirectory(here.get());
    }
  }

  private boolean adopt(Path stored) throws IOException {
    Optional<WorkerFile> file = Disk.load(stored.resolve("worker.json"), WorkerFile.class);
    if (file.isPresent()) {
      Worker worker = new Worker(stored, file.get(), site, owner, this::wake);
      workers.put(worker.key(), worker);
    }
    return file.isPresent();
  }

  private void keepOnly(Set<WorkerKey> keys, long nowMs) throws IOException {
    for (Worker worker : workers.values()) {
      if (!keys.contains(worker.key()) && !worker.isForeign()) {
        worker.stop(nowMs + STRAY_GRACE_MS);
      }
    }
    unrecorded.keySet().retainAll(keys);
    named = keys;
  }

  private void forget(Worker worker) throws IOException {
    if (worker.outbox().isDrained()) {
      Files.deleteIfExists(worker.directory().resolve("worker.json"));
      FileUtils.deleteDirectory(worker.directory().toFile());
      workers.remove(worker.key());
    } else if (!worker.isReleased()) {
      worker.release();
    }
  }

  /** Empty for one that must not start: an attempt runs once, though its records were lost. */
  private Optional<Worker> worker(WorkerKey key, List<String> devices) throws IOException {
    Worker known = workers.get(key);
    if (known != null) {
      known.claim();
    } else if (!unrecorded.containsKey(key)
        && orphans.stream().noneMatch(orphan -> orphan.key().equals(key))) {
      Path place = directory.resolve(UUID.randomUUID().toString());
      try {
        workers.put(key, create(key, devices, place));
      } catch (IOException e) {
        FileUtils.deleteQuietly(place.toFile());
        String detail = Text.oneLine("the agent cannot keep its records: " + e.getMessage());
        unrecorded.put(key, key.report(WorkerState.LAUNCH_FAILED).setDetail(detail).build());
        LOG.warn("{} was not started: {}", key, detail);
      }
    }
    return Optional.ofNullable(workers.get(key));
  }

  private Worker create(WorkerKey key, List<String> devices, Path place) throws IOException {
    WorkerFile file = new WorkerFile();
    file.cluster = owner.cluster();
    file.job = key.job();
    file.index = key.index();
    file.attempt = key.attempt();
    file.devices = List.copyOf(devices);
    file.log = logs.of(key).toString();
    file.logPieceBytes = site.logBytes() == 0 ? Log.ENDLESS : site.logBytes() / Log.PIECES_KEPT;
    Worker worker = new Worker(Files.createDirectory(place), file, site, owner, this::wake);
    worker.create();
    return worker;
  }
}
