package dev.sluice.agent.host;

import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Ends one thread's wait early. Rings that come while it is not waiting count as one. */
public final class Bell {
  private final Semaphore rings = new Semaphore(0);

  public void ring() {
    rings.release();
  }

  public void await(long mostMs) throws InterruptedException {
    if (rings.tryAcquire(mostMs, TimeUnit.MILLISECONDS)) {
      rings.drainPermits();
    }
  }
}
