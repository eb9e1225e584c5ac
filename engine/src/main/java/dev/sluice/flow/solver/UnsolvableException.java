package dev.sluice.flow.solver;

/** A problem that has no flow, or none that 64-bit arithmetic can find. */
public final class UnsolvableException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int arc;

  private UnsolvableException(String message, int arc) {
    super(message);

    this.arc = arc;
  }

  static UnsolvableException infeasible(String why) {
    return new UnsolvableException("infeasible: " + why, -1);
  }

  static UnsolvableException overflow(String what, int arc) {
    return new UnsolvableException("overflow: " + what + " does not fit in 64 bits", arc);
  }

  /** The arc at which the trouble showed, or -1 if no one arc is to blame. */
  public int arc() {
    return arc;
  }
}
