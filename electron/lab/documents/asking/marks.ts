// The numbers in brackets that point from an answer to its citations.

export const marksOf = (places: readonly number[]): string => places.map((place) => `[${place + 1}]`).join('');

export const withoutMarks = (answer: string): string => answer.replace(/ (?:\[\d+\])+/g, '');
