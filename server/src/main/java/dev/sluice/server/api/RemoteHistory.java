package dev.sluice.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.account.GpuHours;
import dev.sluice.account.PastJob;
import dev.sluice.audit.Life;
import dev.sluice.client.HttpGateway;
import dev.sluice.history.History;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The other end of {@link HistoryRoutes}, for commands. */
public final class RemoteHistory {
  private RemoteHistory() {}

  public static Map<String, Object> query(@Nullable String pool, long fromMs, long toMs) {
    Map<String, Object> query = new HashMap<>();
    query.put("pool", Stream.ofNullable(pool).toList());
    if (fromMs != Long.MIN_VALUE) {
      query.put("from", Instant.ofEpochMilli(fromMs));
    }
    if (toMs != History.END) {
      query.put("to", Instant.ofEpochMilli(toMs));
    }
    return query;
  }

  public static Life life(HttpGateway server, String job, Map<String, Object> query) {
    return server.get(
        "jobs/" + URLEncoder.encode(job, UTF_8).replace("+", "%20") + "/why", query, Life.class);
  }

  public static List<GpuHours> usage(HttpGateway server, String by, Map<String, Object> query) {
    Map<String, Object> all = new HashMap<>(query);
    all.put("by", by);
    return server.get("usage", all, HistoryRoutes.Usage.class).gpuHours();
  }

  /** In order of their ends. */
  public static List<PastJob> ended(HttpGateway server, PastJob.Filter filter) {
    Map<String, Object> query = query(filter.pool(), filter.fromMs(), filter.toMs());
    query.put("team", Stream.ofNullable(filter.team()).toList());
    query.put("user", Stream.ofNullable(filter.user()).toList());
    query.put("name", Stream.ofNullable(filter.name()).toList());
    query.put("state", filter.states().isEmpty() ? List.of() : String.join(",", filter.states()));
    query.put("limit", Call.MOST_ROWS);
    List<PastJob> jobs = new ArrayList<>();
    while (true) {
      HistoryRoutes.Ended page = server.get("history", query, HistoryRoutes.Ended.class);
      jobs.addAll(page.jobs());
      if (page.next() == null) {
        Collections.reverse(jobs);
        return jobs;
      }
      query.put("cursor", page.next());
    }
  }
}
