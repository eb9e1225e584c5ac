package dev.sluice.agent.host;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** What starts a job's process so that it takes after the agent as little as it can. */
public final class NewSession {
  /**
   * An agent under {@code nohup} or {@code &} ignores some signals. A worker that inherited that
   * would not hear its stop signal, and neither Java nor a shell can undo it.
   */
  public static final List<String> WORDS =
      canResetSignals() ? List.of("env", "--default-signal", "setsid") : List.of("setsid");

  private NewSession() {}

  /** Since coreutils 8.31. */
  private static boolean canResetSignals() {
    try {
      return new Tool("env", Duration.ofSeconds(30)).ask("--default-signal", "true").status() == 0;
    } catch (IOException e) {
      return false;
    }
  }
}
