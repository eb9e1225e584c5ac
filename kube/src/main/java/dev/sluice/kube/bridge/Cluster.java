package dev.sluice.kube.bridge;

import dev.sluice.kube.object.Catalog;
import dev.sluice.kube.object.Kind;
import dev.sluice.kube.object.Meta;
import dev.sluice.kube.object.Node;
import dev.sluice.kube.object.Pod;
import dev.sluice.kube.object.Ref;
import dev.sluice.kube.object.Resource;
import dev.sluice.kube.workload.Budget;
import dev.sluice.kube.workload.JobIds;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The cluster as the watches last showed it, apart from the bridge's own pods' parts in jobs. */
final class Cluster implements Catalog {
  private final Map<String, Node> nodes = new HashMap<>();
  private final Map<Ref, Resource> resources = new HashMap<>();
  private final Map<String, Resource> ownersByGroup = new HashMap<>();
  private final Map<String, Map<String, Budget>> budgetsByNamespace = new HashMap<>();
  private final Set<Kind> served = EnumSet.noneOf(Kind.class);

  // Of every scheduler's pods, those that take room.
  private final Map<Ref, Pod> tenants = new HashMap<>();
  private final Map<String, Map<Ref, Pod>> tenantsByNode = new HashMap<>();
  private final Map<Pod.Repelled, Integer> repelled = new HashMap<>();

  @Override
  public Optional<Resource> find(Ref ref) {
    return Optional.ofNullable(resources.get(ref));
  }

  /** By the name that the pool has for it. */
  @Nullable Node node(String name) {
    return nodes.get(name);
  }

  /** The bound pods that have not ended, terminating ones included. */
  Collection<Pod> podsOn(String node) {
    return tenantsByNode.getOrDefault(node, Map.of()).values();
  }

  Optional<Resource> ownerOf(String group) {
    return Optional.ofNullable(ownersByGroup.get(group));
  }

  Collection<Budget> budgets(String namespace) {
    return budgetsByNamespace.getOrDefault(namespace, Map.of()).values();
  }

  /** Whether some bound pod's required anti-affinity is about this one. */
  boolean isRepelled(Meta pod) {
    return repelled.keySet().stream().anyMatch(term -> term.includes(pod));
  }

  /** Whether an object of the kind that is not found really does not exist. */
  boolean serves(Kind kind) {
    return served.contains(kind);
  }

  /** Returns the objects of a kind that is no longer served, which are to be forgotten. */
  List<Ref> serve(Kind kind, boolean isServed) {
    if (isServed) {
      served.add(kind);
      return List.of();
    }
    served.remove(kind);
    return resources.keySet().stream().filter(ref -> ref.kind() == kind).toList();
  }

  /** Whether that is news. Null removes it. */
  boolean setNode(String name, @Nullable Node node) {
    Node old = node == null ? nodes.remove(name) : nodes.put(name, node);
    return old == null || node == null || !old.isLike(node);
  }

  /** Returns the one that it replaces. Null removes it. */
  @Nullable Resource setResource(Ref ref, @Nullable Resource resource) {
    Resource old = resource == null ? resources.remove(ref) : resources.put(ref, resource);
    if (ref.kind().ownsPods()) {
      if (old != null) {
        ownersByGroup.remove(JobIds.group(old.meta()));
      }
      if (resource != null) {
        ownersByGroup.put(JobIds.group(resource.meta()), resource);
      }
    } else if (ref.kind() == Kind.BUDGET) {
      file(
          budgetsByNamespace,
          ref.namespace(),
          ref.name(),
          resource == null ? null : Budget.of(resource));
    }
    return old;
  }

  /** Passes on the nodes whose room may have changed. Null removes it. */
  void setPod(Ref ref, @Nullable Pod pod, Consumer<String> changedNodes) {
    Pod tenant = pod != null && pod.isBound() && !pod.isTerminal() ? pod : null;
    Pod old = tenant == null ? tenants.remove(ref) : tenants.put(ref, tenant);
    if (old != null) {
      file(tenantsByNode, old.node(), ref, null);
      old.repelled()
          .forEach(
              term ->
                  repelled.computeIfPresent(term, (key, count) -> count == 1 ? null : count - 1));
      changedNodes.accept(old.node());
    }
    if (tenant != null) {
      file(tenantsByNode, tenant.node(), ref, tenant);
      tenant.repelled().forEach(term -> repelled.merge(term, 1, Integer::sum));
      changedNodes.accept(tenant.node());
    }
  }

  private static <K, V> void file(
      Map<String, Map<K, V>> index, String under, K key, @Nullable V value) {
    Map<K, V> entries = index.computeIfAbsent(under, unused -> new HashMap<>());
    if (value != null) {
      entries.put(key, value);
    } else {
      entries.remove(key);
      index.remove(under, Map.of());
    }
  }
}
