package dev.sluice.intake;

import dev.sluice.config.Spans;

/**
 * The heartbeat topic's own time: how far all its partitions have been read. Probes move it twice a
 * second, so a longer step means that the broker or the job was away, and nodes could not be heard.
 */
final class TopicTime {
  private static final long LEAST_JUMP_MS = 1500;

  private final long jumpMs;
  private long nowMs = -Spans.NEVER;
  private long landedMs = -Spans.NEVER;
  private long jumps;

  TopicTime(long timeoutMs) {
    jumpMs = Math.max(LEAST_JUMP_MS, timeoutMs / 4);
  }

  void advance(long timeMs) {
    if (timeMs - nowMs > jumpMs) {
      landedMs = timeMs;
      jumps++;
    }
    nowMs = Math.max(nowMs, timeMs);
  }

  long nowMs() {
    return nowMs;
  }

  long jumps() {
    return jumps;
  }

  /** How much time has passed since then, or since the last jump if that was later. */
  long seenSinceMs(long thenMs) {
    return nowMs - Math.max(thenMs, landedMs);
  }

  /** Whether more than this span passed between the two times without a jump. */
  boolean hasSeenPass(long fromMs, long toMs, long spanMs) {
    return toMs - nowMs <= jumpMs && toMs - Math.max(fromMs, landedMs) > spanMs;
  }
}
