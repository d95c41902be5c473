import { number, object, or, text, type Shaped } from '../shape';
import { metadata } from './meta';

export const priorityClass = object({ preemptionPolicy: text }, { metadata, value: or(number, 0) });

export type PriorityClass = Shaped<typeof priorityClass>;
