/**
 * Runs workloads on the engine's simulated nodes: on a virtual clock, or through Kafka. Internal.
 */
@NullMarked
package dev.sluice.sim;

import org.jspecify.annotations.NullMarked;
