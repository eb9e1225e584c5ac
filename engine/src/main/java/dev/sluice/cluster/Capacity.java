package dev.sluice.cluster;

import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that take new workers, and their free room. It logs which hosts changed, so that a
 * placer can keep its scores up to date without looking at the others.
 */
public final class Capacity {
  /** How many changes back {@link #changed} reaches. */
  public static final int LOG_LENGTH = 1 << 14;

  private final Map<String, Host> byName = new TreeMap<>();
  private final int[] log = new int[LOG_LENGTH];
  private final BitSet withFreeGpu = new BitSet();
  private List<Host> hosts = List.of();
  private @Nullable List<Space> kinds;
  private boolean stale;
  private long epoch;
  private long changes;
  private long freeMilli;
  private long totalMilli;

  // For a copy: how far it has followed its original, and how far its own log was then.
  private long followedEpoch = -1;
  private long followedChanges;
  private long ownChanges;

  /** Adds the host, in place of any other of its name. */
  public void add(Host host) {
    remove(host.name());
    byName.put(host.name(), host);
    freeMilli += host.space.freeMilli();
    totalMilli += host.whenEmpty().freeMilli();
    stale = true;
    epoch++;
  }

  public void remove(String name) {
    Host host = byName.remove(name);
    if (host != null) {
      freeMilli -= host.space.freeMilli();
      totalMilli -= host.whenEmpty().freeMilli();
      stale = true;
      epoch++;
    }
  }

  /** Changes the room of one of its hosts. */
  public void set(Host host, Space space) {
    freeMilli += space.freeMilli() - host.space.freeMilli();
    host.space = space;
    if (!stale) {
      withFreeGpu.set(host.index, space.freeMilli() > 0);
      log[(int) (changes++ % LOG_LENGTH)] = host.index;
    }
  }

  /**
   * Makes this a copy of the original, to be changed freely by {@link #set}. Each later call undoes
   * those changes and takes over the original's, at a cost that follows their number.
   */
  public void follow(Capacity original) {
    List<Host> theirs = original.hosts();
    long ownEnd = changes;
    if (followedEpoch != original.epoch) {
      number(theirs.stream().map(Host::copy).toList());
      freeMilli = original.freeMilli;
      totalMilli = original.totalMilli;
      epoch++;
    } else if (ownEnd - ownChanges + original.changes - followedChanges > LOG_LENGTH / 2) {
      theirs.forEach(this::catchUp);
    } else {
      for (long change = ownChanges; change < ownEnd; change++) {
        catchUp(theirs.get(changed(change)));
      }
      for (long change = followedChanges; change < original.changes; change++) {
        catchUp(theirs.get(original.changed(change)));
      }
    }
    followedEpoch = original.epoch;
    followedChanges = original.changes;
    ownChanges = changes;
  }

  private void catchUp(Host original) {
    Host copy = hosts.get(original.index);
    // Logged even if the room is the same, since other workers may now hold the rest.
    set(copy, copy.space.equals(original.space) ? copy.space : original.space);
  }

  /** In order of name, which breaks every tie. */
  public List<Host> hosts() {
    if (stale) {
      stale = false;
      number(List.copyOf(byName.values()));
    }
    return hosts;
  }

  /** The different rooms that its hosts have when they are empty. */
  public List<Space> kinds() {
    List<Host> all = hosts();
    if (kinds == null) {
      kinds = all.stream().map(Host::whenEmpty).distinct().toList();
    }
    return kinds;
  }

  private void number(List<Host> inOrder) {
    hosts = inOrder;
    kinds = null;
    withFreeGpu.clear();
    for (int i = 0; i < hosts.size(); i++) {
      hosts.get(i).index = i;
      withFreeGpu.set(i, hosts.get(i).space.freeMilli() > 0);
    }
  }

  /** The first host at or after this index where a worker of the shape fits, or null. */
  public @Nullable Host nextFitting(Shape shape, int fromIndex) {
    List<Host> all = hosts();
    for (int i = fromIndex; i < all.size(); i++) {
      i = shape.gpus() == 0 ? i : withFreeGpu.nextSetBit(i);
      if (i < 0) {
        break;
      }
      if (all.get(i).fit(shape) > 0) {
        return all.get(i);
      }
    }
    return null;
  }

  public long freeMilli() {
    return freeMilli;
  }

  public long totalMilli() {
    return totalMilli;
  }

  /** Rises when a host comes or goes. Indexes and the log of an earlier epoch mean nothing. */
  public long epoch() {
    return epoch;
  }

  /** How many changes have been logged. Call {@link #hosts()} first. */
  public long changes() {
    return changes;
  }

  /** The index of the host that this change, counted from 0, was made to. */
  public int changed(long change) {
    return log[(int) (change % LOG_LENGTH)];
  }
}
