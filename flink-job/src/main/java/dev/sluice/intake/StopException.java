package dev.sluice.intake;

/** The job cannot go on safely, and a restart would not help. The message says what would. */
public final class StopException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public StopException(String message) {
    super(message);
  }
}
