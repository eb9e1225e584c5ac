package dev.sluice.engine.round.resize;

import dev.sluice.cluster.Shape;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Worker;
import dev.sluice.policy.Room;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * Divides the room that elastic jobs may grow into among their teams: guarantees first, then by
 * weight. Past use and present sizes play no part, so the answer holds until the jobs change.
 */
final class TeamPortions {
  private final Outlook outlook;

  /** At every level: without the spare workers, and with what has been dealt. */
  private final Map<Team, TeamUse> uses = new HashMap<>();

  private final long spareMilli;
  private final List<Portion> portions = new ArrayList<>();

  TeamPortions(Outlook outlook, long spareMilli) {
    this.outlook = outlook;
    this.spareMilli = spareMilli;
  }

  /**
   * Lets a team compete.
   *
   * @param spare its workers whose room is part of what is divided
   * @param model the model that it is taken to grow on
   * @param policy what the policy does for the team's jobs with so many milli-GPU
   */
  void add(Team team, List<Worker> spare, String model, LongFunction<Room> policy) {
    spare.forEach(worker -> charge(team, worker.model(), -worker.slot().totalMilli()));
    portions.add(new Portion(team, model, policy));
  }

  /** Each team's room, handed out by the policy. */
  List<Room> divide() {
    portions.forEach(portion -> portion.want(Math.min(spareMilli, headroomMilli(portion.team))));
    if (portions.stream().mapToLong(portion -> portion.wantedMilli).sum() > spareMilli) {
      // One whose policy has compacted its jobs wants less than nothing, and passes that on.
      List<Portion> rivals = portions.stream().filter(portion -> portion.wantedMilli != 0).toList();
      long leftMilli = deal(rivals);
      List<Portion> neediest = inOrder(rivals);

      // A portion may be no whole number of workers. The second pass offers each what all left
      // over.
      for (int pass = 0; pass < 2; pass++) {
        for (Portion portion : neediest) {
          leftMilli = portion.spend(leftMilli);
        }
      }
    }
    return portions.stream().map(portion -> portion.room).toList();
  }

  /** Deals a GPU at a time to the team that then has the smallest share. Returns the rest. */
  private long deal(List<Portion> rivals) {
    long leftMilli = spareMilli;
    List<Portion> hungry = new ArrayList<>(rivals);
    while (!hungry.isEmpty() && leftMilli > 0) {
      Portion next = Collections.min(hungry, this::nextFirst);
      long milli =
          Math.min(
              Math.min(Shape.WHOLE, headroomMilli(next.team)),
              Math.min(leftMilli, next.wantedMilli - next.milli));
      if (milli > 0) {
        next.milli += milli;
        charge(next.team, next.model, milli);
        leftMilli -= milli;
      } else {
        hungry.remove(next);
      }
    }
    return leftMilli;
  }

  /** By picking, since teams that compete at different levels have no total order to sort by. */
  private List<Portion> inOrder(List<Portion> rivals) {
    List<Portion> left = new ArrayList<>(rivals);
    List<Portion> order = new ArrayList<>();
    while (!left.isEmpty()) {
      order.add(Collections.min(left, this::nextFirst));
      left.remove(order.get(order.size() - 1));
    }
    return order;
  }

  private int nextFirst(Portion a, Portion b) {
    Team first = a.team.rivalOf(b.team);
    Team second = b.team.rivalOf(a.team);
    int order = Double.compare(shareWithOneMore(first, a.model), shareWithOneMore(second, b.model));
    return order != 0 ? order : Long.compare(use(first).totalMilli(), use(second).totalMilli());
  }

  private double shareWithOneMore(Team level, String model) {
    return use(level).shareWith(model, Shape.WHOLE);
  }

  private long headroomMilli(Team team) {
    return Math.max(
        0,
        team.levels().stream()
            .mapToLong(level -> use(level).headroomMilli(TeamUse.OTHER_MODELS))
            .min()
            .orElseThrow());
  }

  private TeamUse use(Team level) {
    return uses.getOrDefault(level, outlook.use(level));
  }

  private void charge(Team team, String model, long milli) {
    team.levels().forEach(level -> uses.put(level, use(level).plus(model, milli)));
  }

  private static final class Portion {
    final Team team;
    final String model;
    final LongFunction<Room> policy;

    /** What the team would do with no other in its way. */
    Room wanted;

    long wantedMilli;
    Room room;
    long milli;

    @SuppressWarnings("NullAway.Init") // want() sets the rest.
    Portion(Team team, String model, LongFunction<Room> policy) {
      this.team = team;
      this.model = model;
      this.policy = policy;
    }

    void want(long mostMilli) {
      wanted = policy.apply(mostMilli);
      wantedMilli = mostMilli - wanted.spareMilli();
      room = wanted;
    }

    /** Hands out its portion and so much more. Returns what its jobs could not use. */
    long spend(long moreMilli) {
      long offeredMilli = milli + moreMilli;
      boolean enough = offeredMilli >= wantedMilli;
      room = enough ? wanted : policy.apply(offeredMilli);
      milli = enough ? wantedMilli : offeredMilli - room.spareMilli();
      return offeredMilli - milli;
    }
  }
}
