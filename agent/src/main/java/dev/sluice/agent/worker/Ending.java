package dev.sluice.agent.worker;

import dev.sluice.agent.host.Proc;
import dev.sluice.agent.output.Log;
import dev.sluice.schema.WorkerState;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a worker has ended.
 *
 * @param unexplained whether it crashed for no reason that the node knows
 */
record Ending(WorkerState state, @Nullable Integer code, String detail, boolean unexplained) {
  Ending(WorkerState state, @Nullable Integer code, String detail) {
    this(state, code, detail, false);
  }

  static Ending launchFailed(String detail) {
    return new Ending(WorkerState.LAUNCH_FAILED, null, detail);
  }

  /** Of a worker whose last run has no process left. */
  static Ending of(Run run, WorkerFile file, Log log) throws IOException {
    Integer code = run.exitCode();
    boolean rebooted = !file.bootId.equals(Proc.BOOT_ID);
    if (file.interrupted && !file.offence.isEmpty()) {
      // A worker that leaves politely has still not done its work.
      int failure = code == null || code == 0 ? Exits.TERMINATED : code;
      return new Ending(WorkerState.FAILED, failure, file.offence);
    } else if (file.interrupted) {
      return new Ending(WorkerState.STOPPED, code, Exits.describeSignal(code));
    } else if (!run.hasStarted() && !rebooted) {
      return launchFailed("its keeper failed: " + run.keeperErrors());
    } else if (code == null) {
      return new Ending(
          WorkerState.VANISHED, null, rebooted ? "the node rebooted" : "its keeper was killed");
    } else if (code == 0) {
      return new Ending(WorkerState.SUCCEEDED, 0, "");
    }
    Optional<String> outOfMemory = run.outOfMemory();
    if (outOfMemory.isPresent()) {
      return new Ending(WorkerState.FAILED, code, outOfMemory.get());
    } else if (file.wrapped && code == Exits.ENGINE_FAILED) {
      return launchFailed("the wrapper exited with 125; its log says why");
    }
    Exits.Failure failure = Exits.explain(code, log);
    return new Ending(WorkerState.FAILED, failure.code(), failure.detail(), true);
  }
}
