package dev.sluice.agent.ssh;

import dev.sluice.agent.host.NewSession;
import dev.sluice.agent.launch.JobFault;
import dev.sluice.agent.launch.Launcher;
import dev.sluice.agent.launch.Mark;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.agent.worker.Run;
import dev.sluice.agent.worker.Visitable;
import dev.sluice.cluster.Heartbeat;
import dev.sluice.cluster.Launch;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Spans;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.sshd.common.AttributeRepository.AttributeKey;
import org.apache.sshd.core.CoreModuleProperties;
import org.apache.sshd.server.session.ServerSession;
import org.jspecify.annotations.Nullable;

/**
 * Lets users into their running workers. A login is a job's id, or {@code JOB/INDEX} for one of its
 * workers.
 */
public final class Visits implements SshListener.Host {
  /** How long a job that needs its user waits for them to arrive. */
  static final long ARRIVAL_MS = 60_000;

  /** Our client speaks every 15 s. */
  private static final Duration SILENCE = Duration.ofSeconds(90);

  private static final String SHELL = "exec \"$(command -v bash || echo /bin/sh)\"";

  /** Joins the cgroup, or fails. The user must be able to open /dev/stderr and the like. */
  private static final String ENTER =
      "{ [ -z \"$0\" ] || echo $$ >\"$0/cgroup.procs\"; } && chmod a+rw /proc/$$/fd/[012] && exec \"$@\"";

  private static final AttributeKey<Visitable> WORKER = new AttributeKey<>();

  private final Launcher launcher;
  private final Map<ServerSession, Mark> sessions = new ConcurrentHashMap<>();
  private final Set<Mark> visited = ConcurrentHashMap.newKeySet();
  private final Map<Mark, Long> dueMs = new HashMap<>();
  private volatile List<Visitable> workers = List.of();
  private List<String> features = List.of();
  private Optional<String> warning = Optional.empty();

  public Visits(Launcher launcher) {
    this.launcher = launcher;
  }

  /** A node that cannot listen still runs jobs. */
  public void open(String address, int port, Path keyFile) {
    try {
      String fingerprint = KeyFile.fingerprint(keyFile);
      var listener = new SshListener(address, port, () -> Keys.in(keyFile), this);
      features = List.of(Heartbeat.SSH, Heartbeat.SSH + "=" + listener.port() + ":" + fingerprint);
    } catch (IOException | BadInputException e) {
      warning =
          Optional.of(
              "shell, exec and forward are off: cannot listen on "
                  + address
                  + ":"
                  + port
                  + ": "
                  + ExceptionUtils.getRootCauseMessage(e));
    }
  }

  public List<String> features() {
    return features;
  }

  public Optional<String> warning() {
    return warning;
  }

  /** Ends the visits to workers that are gone. Returns, once each, those whose users are. */
  public List<WorkerKey> tend(List<Visitable> running, long nowMs) {
    workers = running;
    Set<Mark> marks = running.stream().map(Visitable::mark).collect(Collectors.toSet());
    sessions.forEach(
        (session, mark) -> {
          if (!marks.contains(mark)) {
            session.close(false);
          }
        });
    sessions.keySet().removeIf(ServerSession::isClosing);
    visited.retainAll(marks);
    dueMs.keySet().retainAll(marks);
    List<WorkerKey> deserted = new ArrayList<>();
    for (Visitable worker : running) {
      Mark mark = worker.mark();
      if (isAttended(worker) && worker.task().getRank() == 0) {
        long due = dueMs.computeIfAbsent(mark, first -> nowMs + ARRIVAL_MS);
        if (due != Spans.NEVER
            && (nowMs >= due || visited.contains(mark))
            && !sessions.containsValue(mark)) {
          dueMs.put(mark, Spans.NEVER);
          deserted.add(mark.key());
        }
      }
    }
    return deserted;
  }

  @Override
  public boolean admits(ServerSession session, String login, String fingerprint) {
    try {
      Visitable worker =
          workers.stream()
              .filter(
                  each ->
                      login.equals(each.task().getJob())
                          || login.equals(each.task().getJob() + "/" + each.task().getIndex()))
              .min(Comparator.comparingInt(each -> each.task().getRank()))
              .orElse(null);
      if (worker == null || !launcher.admits(worker.task(), fingerprint)) {
        return false;
      }
      // The login may come to name another user's job; the session stays with this run.
      session.setAttribute(WORKER, worker);
      return true;
    } catch (JobFault | IOException e) {
      return false;
    }
  }

  @Override
  public void entered(ServerSession session) {
    Visitable worker = session.getAttribute(WORKER);
    sessions.put(session, worker.mark());
    visited.add(worker.mark());
    if (isAttended(worker)) {
      CoreModuleProperties.NIO2_READ_TIMEOUT.set(session, SILENCE);
    }
  }

  @Override
  public Execution start(
      ServerSession session,
      String line,
      @Nullable Screen screen,
      OutputStream out,
      OutputStream err)
      throws IOException {
    Mark mark = session.getAttribute(WORKER).mark();
    Visitable worker =
        workers.stream()
            .filter(each -> each.mark().equals(mark) && !each.stopping())
            .findAny()
            .orElseThrow(() -> new IOException("the job is being stopped"));
    String script = line.isEmpty() ? SHELL : line;
    if (screen == null) {
      return new Child(spawn(worker, List.of("/bin/sh", "-c", script)), out, err);
    }
    String sized = "stty cols " + screen.columns() + " rows " + screen.rows() + "; " + script;
    return new Child(
        spawn(
            worker, List.of("env", "TERM=" + screen.kind(), "script", "-qefc", sized, "/dev/null")),
        out,
        err) {
      @Override
      public void resize(int columns, int rows) {
        family()
            .flatMap(process -> process.link("fd/0").stream())
            .filter(file -> file.startsWith("/dev/pts"))
            .findFirst()
            .ifPresent(
                terminal ->
                    Uncheck.run(
                        () ->
                            spawn(
                                worker,
                                List.of(
                                    "stty",
                                    "-F",
                                    terminal.toString(),
                                    "cols",
                                    "" + columns,
                                    "rows",
                                    "" + rows))));
      }
    };
  }

  @Override
  public boolean forwards() {
    return true;
  }

  /**
   * It has the worker's name from its first moment, so that no search for the worker's processes
   * misses it.
   */
  private Process spawn(Visitable worker, List<String> command) throws IOException {
    try {
      Launcher.Plan plan = launcher.planVisit(worker.task(), worker.mark(), command);
      List<String> words = new ArrayList<>(NewSession.WORDS);
      words.addAll(List.of("/bin/sh", "-c", ENTER, worker.cgroup()));
      words.addAll(plan.command());
      ProcessBuilder builder = new ProcessBuilder(words).directory(new File("/"));
      builder.environment().putAll(plan.hidden());
      builder.environment().put(Run.NAME_VARIABLE, worker.mark().name());
      return builder.start();
    } catch (JobFault e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private static boolean isAttended(Visitable worker) {
    return worker.task().getLaunch().getLabels().containsKey(Launch.ATTENDED);
  }
}
