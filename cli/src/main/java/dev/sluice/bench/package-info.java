/**
 * Measures speed: of the real job through Kafka, and of the engine alone. Internal: not part of the
 * public surface.
 */
@NullMarked
package dev.sluice.bench;

import org.jspecify.annotations.NullMarked;
