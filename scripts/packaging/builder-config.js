import path from 'node:path';

/** @import { Configuration } from 'electron-builder' */
/** @import { Target } from './targets.js' */

const ASSETS = 'resources/packaging';

/**
 * Without a certificate the app is signed ad hoc, since Apple silicon runs no unsigned code. With one, electron-builder
 * also notarises it, if it finds Apple's credentials in the environment.
 * @param {NodeJS.ProcessEnv} env
 */
const macSigning = (env) =>
  env.CSC_LINK || env.CSC_NAME ? { forceCodeSigning: true } : { identity: '-', notarize: false };

/**
 * @param {Target} target
 * @param {{ dependencies: string, notices: string, env: NodeJS.ProcessEnv }} inputs
 * @returns {Configuration}
 */
export function builderConfig(target, { dependencies, notices, env }) {
  return {
    appId: 'app.whetstone.desktop',
    productName: 'Whetstone',
    copyright: 'Copyright © 2026 The Whetstone authors',
    artifactName: '${productName}-${version}-${os}-${arch}.${ext}',
    directories: { output: 'release', buildResources: ASSETS },
    publish: null,
    electronLanguages: ['en-US'],
    // Workers and the command run under a plain Node, which cannot read an archive.
    asar: false,
    files: ['dist', 'resources', `!${ASSETS}`, 'LICENSE'],
    // Tells electron-builder to leave node_modules to us.
    beforeBuild: () => false,
    extraResources: [
      { from: path.join(dependencies, 'node_modules'), to: 'app/node_modules' },
      { from: path.join(dependencies, 'runtime', target.node), to: `app/runtime/${target.node}` },
      { from: `${ASSETS}/${target.command}`, to: `bin/${target.command}` },
      { from: notices, to: 'THIRD-PARTY-NOTICES.txt' },
    ],
    mac: {
      icon: `${ASSETS}/icon.icns`,
      category: 'public.app-category.developer-tools',
      darkModeSupport: true,
      hardenedRuntime: true,
      entitlements: `${ASSETS}/entitlements.plist`,
      entitlementsInherit: `${ASSETS}/entitlements.plist`,
      ...macSigning(env),
    },
    dmg: { title: 'Whetstone', writeUpdateInfo: false },
    win: { icon: `${ASSETS}/icon.ico` },
    nsis: { oneClick: true, perMachine: false, packElevateHelper: false, differentialPackage: false },
    linux: { icon: 'resources/icon.png', executableName: 'whetstone', category: 'Development' },
  };
}
